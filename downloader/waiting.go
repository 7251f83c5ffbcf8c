package downloader

import (
	"sync"
	"time"

	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/journal"
	"github.com/harvest/harvest/internal/mirror/state"
	"github.com/harvest/harvest/internal/mirror/store"
	"github.com/harvest/harvest/internal/record/iso"
)

// waitingRoom keeps the records that wait for the listings to end. They stay on
// the disk, as all of a million records wait when their server has moved.
type waitingRoom struct {
	dir *disk.Dir

	mu      sync.Mutex
	log     *journal.Log[finished] // opened for the first record
	lines   state.Table[journal.Position]
	flushed int64
}

const (
	// The store clears this folder when it opens and closes.
	waitingLog = "tmp/waiting"
	// maxUnflushed bounds what the log holds in memory.
	maxUnflushed = 4 << 20
)

func (w *waitingRoom) put(id state.ID, record *finished) (err error) {
	defer func() {
		if err != nil {
			err = store.NewWriteError(w.dir, err)
		}
	}()
	if record.Staged, err = w.dir.Stage("waiting", record.content.Bytes, time.Time{}); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.log == nil {
		if w.log, err = journal.Open(w.dir, waitingLog, func(journal.Position, *finished) {}); err != nil {
			return err
		}
	}
	*w.lines.At(id) = w.log.Append(record)
	if size := w.log.Size(); size-w.flushed > maxUnflushed {
		w.flushed = size
		return w.log.Flush(size)
	}
	return nil
}

// get returns a waiting record. Should the disk have lost it, it is empty, and
// fails when its content is asked for.
func (w *waitingRoom) get(id state.ID) *finished {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.log != nil {
		if record, err := w.log.Read(*w.lines.At(id)); err == nil {
			return record
		}
	}
	return new(finished)
}

// content reads a waiting record's content.
func (w *waitingRoom) content(record *finished) (*iso.Record, error) {
	data, err := w.dir.ReadFile(record.Staged.Name)
	if err != nil {
		return nil, err
	}
	return iso.Parse(data, len(data)) // its depth has passed already
}

func (w *waitingRoom) close() {
	if w.log != nil {
		w.log.Close()
	}
}
