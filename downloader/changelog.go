package downloader

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/harvest/harvest/internal/mirror/disk"
)

const (
	changeLogFile = "changes.jsonl"
	olderLogFile  = "changes.1.jsonl"
	maxLogSize    = 8 << 20 // of each of the two
)

// changeLog appends a folder's changes to a JSON Lines file. A nil one, that of
// a dry run or a listing, does nothing.
type changeLog struct {
	dir *disk.Dir

	mu   sync.Mutex
	file *os.File // opened at the first change
	size int64
	err  error // the first; nothing is written after it
}

func openChangeLog(dir *disk.Dir) *changeLog {
	if dir.ReadOnly() {
		return nil
	}
	return &changeLog{dir: dir}
}

// write logs an event. Which records were dropped is private, so those are only
// counted, by summarise.
func (l *changeLog) write(event Event) {
	if event.Kind != Unchanged && event.Kind != Dropped {
		l.append(event)
	}
}

func (l *changeLog) summarise(report *Report) {
	for _, drop := range report.Drops {
		l.append(Event{
			Time: report.Finished, Source: report.Source, Kind: Dropped, Step: shortName(drop.Step),
			Reason: fmt.Sprintf("%d records: %s", drop.Records, drop.Reason),
		})
	}
}

func (l *changeLog) append(event Event) {
	if l == nil {
		return
	}
	line, err := json.Marshal(event)
	line = append(line, '\n')
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err = cmp.Or(l.err, err); l.err == nil {
		l.err = l.makeRoom(len(line))
	}
	if l.err != nil {
		return
	}
	if _, l.err = l.file.Write(line); l.err != nil {
		_ = l.file.Truncate(l.size) // a full disk must not leave half a line
	}
	l.size += int64(len(line))
}

func (l *changeLog) makeRoom(size int) (err error) {
	if l.file == nil {
		if l.file, err = l.dir.OpenState(changeLogFile); err != nil {
			return err
		}
		if l.size, err = l.file.Seek(0, io.SeekEnd); err != nil {
			return err
		}
	}
	if l.size == 0 || l.size+int64(size) <= maxLogSize {
		return nil
	}
	err, l.file = l.file.Close(), nil
	if err := cmp.Or(err, l.dir.Rename(disk.StateDir+"/"+changeLogFile, disk.StateDir+"/"+olderLogFile)); err != nil {
		return err
	}
	return l.makeRoom(size)
}

func (l *changeLog) close() error {
	if l == nil {
		return nil
	}
	if l.file == nil {
		return l.err
	}
	return cmp.Or(l.err, l.file.Close())
}
