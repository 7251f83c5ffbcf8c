// Package journal keeps state as an append-only file of checksummed JSON lines.
//
// Callers index the lines in memory and read them back by position. That costs
// a few dozen bytes of memory for each and never rewrites a page, where a
// B-tree under a million scattered keys costs gigabytes of writes.
package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"os"
	"strconv"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/harvest/harvest/internal/mirror/disk"
)

// Position locates a line.
type Position struct {
	Offset int64
	Size   int32
}

// Log is an open journal of T, safe for concurrent use. In a read-only folder,
// what is appended lasts only until it is closed.
type Log[T any] struct {
	// Damaged counts the lines that could not be read, and were passed over. They
	// stay in the file until it is compacted.
	Damaged int

	dir  *disk.Dir
	name string
	file *os.File

	mu      sync.RWMutex
	written int64  // the bytes in file and overflow
	tail    []byte // the bytes after them

	// overflow is a temporary file for what a read-only log cannot keep in memory.
	// It stands for the bytes from overflowAt on.
	overflow   *os.File
	overflowAt int64
}

// maxInMemory is how much a read-only log takes before it overflows.
const maxInMemory = 4 << 20

// Open opens the named file of the folder's state and replays its lines in order.
func Open[T any](dir *disk.Dir, name string, replay func(Position, *T)) (*Log[T], error) {
	l := &Log[T]{dir: dir, name: name}
	file, err := dir.OpenState(name)
	if errors.Is(err, fs.ErrNotExist) && dir.ReadOnly() {
		return l, nil
	} else if err != nil {
		return nil, err
	}
	l.file = file
	if err = l.replay(replay); err == nil && !dir.ReadOnly() {
		err = file.Truncate(l.written)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return l, nil
}

func (l *Log[T]) replay(each func(Position, *T)) error {
	lines := bufio.NewReaderSize(l.file, 256<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if err == io.EOF {
			return nil // a last line without its end was being written during a crash
		} else if err != nil {
			return err
		}
		if value, err := decode[T](line); err != nil {
			l.Damaged++
		} else {
			each(Position{l.written, int32(len(line))}, value)
		}
		l.written += int64(len(line))
	}
}

// unchecked spares a search for repeated names, as the checksum vouches for the line.
var unchecked = jsontext.AllowDuplicateNames(true)

// decode is much of a run that finds nothing changed, and takes encoding/json over twice as long.
func decode[T any](line []byte) (*T, error) {
	checksum, text, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(" "))
	if sum, err := strconv.ParseUint(string(checksum), 16, 32); err != nil || uint32(sum) != crc32.ChecksumIEEE(text) {
		return nil, errors.New("a line of the state has a wrong checksum")
	}
	value := new(T)
	return value, jsonv2.Unmarshal(text, value, unchecked)
}

// Append adds a line, which Read can return at once and Flush makes durable.
// T must be a type that always encodes.
func (l *Log[T]) Append(value *T) Position {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	from := len(l.tail)
	l.tail = fmt.Appendf(l.tail, "%08x %s\n", crc32.ChecksumIEEE(text), text)
	return Position{l.written + int64(from), int32(len(l.tail) - from)}
}

// Size returns the log's length, lines not yet flushed included.
func (l *Log[T]) Size() int64 {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.written + int64(len(l.tail))
}

// Read returns the line at a position.
func (l *Log[T]) Read(at Position) (*T, error) {
	line, err := l.line(at)
	if err != nil {
		return nil, err
	}
	return decode[T](line)
}

func (l *Log[T]) line(at Position) ([]byte, error) {
	line := make([]byte, at.Size)
	l.mu.RLock()
	defer l.mu.RUnlock()
	if at.Offset >= l.written {
		copy(line, l.tail[at.Offset-l.written:])
		return line, nil
	}
	file, offset := l.locate(at.Offset)
	_, err := file.ReadAt(line, offset)
	return line, err
}

func (l *Log[T]) locate(offset int64) (*os.File, int64) {
	if l.overflow != nil && offset >= l.overflowAt {
		return l.overflow, offset - l.overflowAt
	}
	return l.file, offset
}

// Flush makes the first size bytes durable. One goroutine calls it at a time.
func (l *Log[T]) Flush(size int64) error {
	l.mu.RLock()
	offset, lines := l.written, l.tail[:max(size-l.written, 0)]
	l.mu.RUnlock()
	if len(lines) == 0 || l.dir.ReadOnly() && (len(lines) < maxInMemory || !l.canOverflow()) {
		return nil
	}
	file, offset := l.locate(offset)
	if _, err := file.WriteAt(lines, offset); err != nil {
		return err
	}
	l.mu.Lock()
	l.written, l.tail = size, l.tail[len(lines):]
	l.mu.Unlock()
	if file == l.overflow {
		return nil
	}
	return file.Sync()
}

func (l *Log[T]) canOverflow() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.overflow == nil {
		l.overflowAt = l.written
		if l.overflow, _ = os.CreateTemp("", "harvest-"); l.overflow != nil {
			_ = os.Remove(l.overflow.Name()) // Windows refuses while it is open; Close tries again
		}
	}
	return l.overflow != nil
}

// Compact replaces the file by the given lines, atomically, and closes the log.
func (l *Log[T]) Compact(keep iter.Seq[Position]) error {
	return l.dir.WriteFile(disk.StateDir+"/"+l.name, func(w io.Writer) error {
		defer l.Close() // Windows cannot replace an open file
		for at := range keep {
			line, err := l.line(at)
			if err != nil {
				return err
			}
			if _, err := w.Write(line); err != nil {
				return err
			}
		}
		return nil
	})
}

// Close closes the file without flushing. It may be called more than once.
func (l *Log[T]) Close() {
	if l.file != nil {
		l.file.Close()
	}
	if l.overflow != nil && l.overflow.Close() == nil {
		_ = os.Remove(l.overflow.Name())
	}
}
