// Package changelog keeps a folder's latest changes, one JSON object a line.
// Harvesting and publishing write to it, and "harvest log" reads it.
package changelog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/harvest/harvest/internal/mirror/disk"
)

const (
	newerFile = "changes.jsonl"
	olderFile = "changes.1.jsonl"
	maxSize   = 8 << 20 // of each of the two
	// Changes come in batches, and waiting for the rest makes one write of each.
	writeDelay = 10 * time.Millisecond
)

// Line is one change. It has a Source if harvesting made it, and a Catalog if
// publishing did. Its JSON form is part of the stored format.
type Line struct {
	Time    time.Time `json:"time"`
	Source  string    `json:"source,omitempty"`
	Catalog string    `json:"catalog,omitempty"`
	Change  string    `json:"change"`

	File               string `json:"file,omitempty"`
	PreviousFile       string `json:"previous_file,omitempty"`
	URL                string `json:"url,omitempty"`
	ID                 string `json:"id,omitempty"`
	Identifier         string `json:"identifier,omitempty"`
	PreviousIdentifier string `json:"previous_identifier,omitempty"`

	Fields []string  `json:"fields,omitempty"` // that an update changed
	Until  time.Time `json:"until,omitzero"`   // when a held record may be removed
	Step   string    `json:"step,omitempty"`
	Reason string    `json:"reason,omitempty"`
}

// Log appends to a folder's log. It is safe for concurrent use, and in a
// read-only folder it does nothing.
type Log struct {
	dir *disk.Dir

	mu      sync.Mutex
	file    *os.File // opened at the first change
	size    int64    // of file
	pending []byte   // whole lines, to follow those in file
	err     error    // the first; nothing is written after it
}

// Open returns the log of dir. Call Close when done.
func Open(dir *disk.Dir) *Log { return &Log{dir: dir} }

// Append adds a line, which is written within writeDelay. An error is kept for Close.
func (l *Log) Append(line Line) {
	if l.dir.ReadOnly() {
		return
	}
	text, err := json.Marshal(line)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err = cmp.Or(l.err, err); l.err == nil {
		l.err = l.makeRoom(len(text) + 1)
	}
	if l.err != nil {
		return
	}
	if len(l.pending) == 0 {
		time.AfterFunc(writeDelay, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.err = cmp.Or(l.err, l.write())
		})
	}
	l.pending = append(append(l.pending, text...), '\n')
}

func (l *Log) write() (err error) {
	if len(l.pending) == 0 {
		return nil
	}
	if _, err = l.file.Write(l.pending); err != nil {
		_ = l.file.Truncate(l.size) // a full disk must not leave half a line
	}
	l.size, l.pending = l.size+int64(len(l.pending)), l.pending[:0]
	return err
}

func (l *Log) makeRoom(size int) (err error) {
	if l.file == nil {
		if l.file, err = l.dir.OpenState(newerFile); err != nil {
			return err
		}
		if l.size, err = l.file.Seek(0, io.SeekEnd); err != nil {
			return err
		}
	}
	if used := l.size + int64(len(l.pending)); used == 0 || used+int64(size) <= maxSize {
		return nil
	}
	if err := l.write(); err != nil {
		return err
	}
	err, l.file = l.file.Close(), nil
	if err := cmp.Or(err, l.dir.Rename(disk.StateDir+"/"+newerFile, disk.StateDir+"/"+olderFile)); err != nil {
		return err
	}
	return l.makeRoom(size)
}

// Close writes the last lines, and returns the first error that the log has met.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		return l.err
	}
	return cmp.Or(l.err, l.write(), l.file.Close())
}

// Read returns a folder's changes, oldest first, without any that are damaged.
func Read(dir *disk.Dir) (lines []Line, err error) {
	for _, name := range []string{olderFile, newerFile} {
		more, err := read(dir, name)
		if lines = append(lines, more...); err != nil {
			return nil, err
		}
	}
	return lines, nil
}

func read(dir *disk.Dir, name string) (lines []Line, err error) {
	data, err := dir.ReadFile(disk.StateDir + "/" + name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for text := range bytes.Lines(data) {
		if line := new(Line); json.Unmarshal(text, line) == nil && line.Change != "" {
			lines = append(lines, *line)
		}
	}
	return lines, err
}

// Forget deletes the lines of a source. Call it before anything is appended.
func Forget(dir *disk.Dir, source string) error {
	return Rewrite(dir, func(line *Line) bool { return line.Source != source })
}

// Rewrite passes each line to keep, which may change it. Call it before anything is appended.
func Rewrite(dir *disk.Dir, keep func(*Line) bool) error {
	for _, name := range []string{olderFile, newerFile} {
		lines, err := read(dir, name)
		if err == nil && len(lines) > 0 {
			err = dir.WriteFile(disk.StateDir+"/"+name, func(w io.Writer) (err error) {
				encoder := json.NewEncoder(w)
				for _, line := range lines {
					if keep(&line) && err == nil {
						err = encoder.Encode(line)
					}
				}
				return err
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
