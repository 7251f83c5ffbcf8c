// Package store keeps a folder's files and their entries in step, through
// crashes. It carries out what it is given, and knows neither what the files
// hold nor why they change. docs/architecture.md gives the order of writes.
package store

import (
	"fmt"
	"io/fs"
	"sync"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/journal"
	"github.com/harvest/harvest/internal/mirror/state"
)

const journalName = "records.log"

// line is one line of the journal. The last one for a source and key counts.
type line struct {
	state.Entry
	// Deleted ends the entry.
	Deleted bool `json:"deleted,omitempty"`
	// Obsolete marks a line that is no entry: the file that it names is about to be removed.
	Obsolete bool `json:"obsolete,omitempty"`
	// SharedAt is read from format 1 only; see migrateSharers.
	SharedAt int64 `json:"shared_at,omitempty"`
}

// Store is an open output folder. It is safe for concurrent use.
type Store struct {
	dir   *disk.Dir
	log   *journal.Log[line]
	index *state.Index // read only while opening and closing

	mu          sync.Mutex
	lines       state.Table[journal.Position] // a zero Size: no entry
	batch       []*pending
	mustCompact bool  // the journal has lines that a later run must not meet
	err         error // the folder can no longer be written

	committing sync.Mutex
	wake, stop chan struct{}
	committer  sync.WaitGroup
}

// Open reads the state of dir into index, and finishes what a crash left half
// done. It passes each entry to loaded, where a later one for an ID replaces an
// earlier and nil ends it. Call Close before closing dir.
func Open(dir *disk.Dir, index *state.Index, loaded func(state.ID, *state.Entry)) (*Store, error) {
	s := &Store{dir: dir, index: index, wake: make(chan struct{}, 1), stop: make(chan struct{})}
	var obsolete []*line
	sharers := map[state.ID]bool{}
	var err error
	s.log, err = journal.Open(dir, journalName, func(at journal.Position, l *line) {
		if l.Obsolete {
			obsolete = append(obsolete, l)
			return
		}
		id, entry := index.Add(l.Source, l.Key), &l.Entry
		if l.Deleted {
			at, entry = journal.Position{}, nil
		}
		if delete(sharers, id); l.SharedAt != 0 {
			sharers[id] = true
		}
		*s.lines.At(id) = at
		loaded(id, entry)
	})
	if err != nil {
		return nil, fmt.Errorf("reading the state of %s: %w", dir.Path(""), err)
	}
	s.mustCompact = len(obsolete) > 0 || s.log.Damaged > 0
	if err := s.recover(obsolete); err != nil {
		s.log.Close()
		return nil, fmt.Errorf("clearing up after an earlier run in %s: %w", dir.Path(""), err)
	}
	s.migrateSharers(sharers, loaded)
	s.committer.Go(s.commitUntilStopped)
	return s, nil
}

// migrateSharers brings entries of format 1 up to date. There, only one of the
// sources that shared a file named it; now each does.
func (s *Store) migrateSharers(sharers map[state.ID]bool, loaded func(state.ID, *state.Entry)) {
	for id := range sharers {
		sharer := s.Entry(id)
		for other := range s.index.SameKey(id) {
			if owner := s.Entry(other); sharer != nil && owner.HasFile() && owner.Server == sharer.Server && owner.Chain == sharer.Chain {
				owner.Source, owner.Absence = sharer.Source, state.Absence{}
				s.append(id, &line{Entry: *owner})
				loaded(id, owner)
				break
			}
		}
	}
}

// DamagedLines counts the lines of the journal that could not be read.
func (s *Store) DamagedLines() int { return s.log.Damaged }

// Entry returns a record's entry, or nil. One that cannot be read only costs a fetch.
func (s *Store) Entry(id state.ID) *state.Entry {
	s.mu.Lock()
	at := *s.lines.At(id)
	s.mu.Unlock()
	if at.Size == 0 {
		return nil
	}
	l, err := s.log.Read(at)
	if err != nil {
		return nil
	}
	return &l.Entry
}

// append makes l the last word on id. The caller holds s.mu.
func (s *Store) append(id state.ID, l *line) {
	if *s.lines.At(id) = s.log.Append(l); l.Deleted {
		*s.lines.At(id) = journal.Position{}
	}
}

// Read returns a file's content if it is as described, or else nil.
func (s *Store) Read(file state.File) []byte {
	if info, err := s.dir.Lstat(file.Name); err != nil || !info.Mode().IsRegular() || info.Size() != file.Size {
		return nil
	}
	if data, err := s.dir.ReadFile(file.Name); err == nil && digest.Bytes(data) == file.Sum {
		return data
	}
	return nil
}

// Untouched reports whether info shows a file of the size and time described,
// which need not be read to be trusted.
func Untouched(file state.File, info fs.FileInfo) bool {
	return info.Mode().IsRegular() && info.Size() == file.Size && info.ModTime().UnixNano() == file.ModTime
}

// Close makes the state durable, and compacts it if that is due.
func (s *Store) Close() error {
	close(s.stop)
	s.committer.Wait()
	defer s.log.Close()
	if err := s.Commit(); err != nil {
		return err
	}
	if err := s.recover(nil); err != nil { // clears what was staged and never submitted
		return err
	}
	live := func(yield func(journal.Position) bool) {
		for id := range s.index.All {
			if at := *s.lines.At(id); at.Size > 0 && !yield(at) {
				return
			}
		}
	}
	var size int64
	for at := range live {
		size += int64(at.Size)
	}
	if !s.mustCompact && s.log.Size() <= 2*size {
		return nil
	}
	return s.log.Compact(live)
}
