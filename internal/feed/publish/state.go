package publish

import (
	"cmp"
	"slices"
	"sync"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/mirror/journal"
)

// entry is a line of the journal. The last one for an identifier counts.
type entry struct {
	Identifier string `json:"identifier"`
	Parent     string `json:"parent,omitempty"`
	File       string `json:"file,omitempty"`
	stamp
	// Sum is that of the file's bytes. It is zero while the catalog is not known
	// to hold them.
	Sum digest.Sum `json:"sum,omitzero"`
	sharing
	// Unconfirmed marks a record that was sent, but never known to be accepted, or
	// that the catalog has lost since.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Withdrawn ends the folder's responsibility for the record.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// accepted reports whether the catalog is known to have taken the record. e may be nil.
func (e *entry) accepted() bool { return e != nil && !e.Unconfirmed }

// stamp tells that a file is unchanged without reading it.
type stamp struct {
	Size    int64 `json:"size,omitempty"`
	ModTime int64 `json:"mtime,omitempty"` // Unix nanoseconds
}

// sharing says who owns and who sees a record.
type sharing struct {
	Group  string `json:"group,omitempty"` // as the user gave it
	Public bool   `json:"public,omitempty"`
}

// progress is how far a run has come with a published record.
type progress uint8

const (
	missing progress = iota // no file has its identifier
	found                   // some file has
	inPlace                 // the file that it was published from has
	current                 // the catalog has that file's content
)

// state is what a folder has published to one catalog. Entries stay on disk and
// only hashes are held in memory. It is safe for concurrent use.
type state struct {
	log      *journal.Log[entry]
	readOnly bool
	flushing sync.Mutex

	mu      sync.Mutex
	records map[digest.Sum]slot       // by identifier
	files   map[digest.Sum]digest.Sum // the identifier last sent from each file name
	lines   int
	changed bool
}

type slot struct {
	at       journal.Position
	progress progress
}

func keyOf(text string) digest.Sum { return digest.Strings(text) }

func openState(dir *disk.Dir, name string) (_ *state, err error) {
	s := &state{readOnly: dir.ReadOnly(), records: map[digest.Sum]slot{}, files: map[digest.Sum]digest.Sum{}}
	if s.log, err = journal.Open(dir, name, s.index); err != nil {
		return nil, err
	}
	// A closed journal has one line for each record, so a damaged line loses just
	// that one. In any other, it may have overruled any line before it.
	if s.log.Damaged > 0 && s.lines > len(s.records) {
		clear(s.records)
	}
	return s, nil
}

func (s *state) index(at journal.Position, e *entry) {
	s.lines++
	key := keyOf(e.Identifier)
	if e.Withdrawn {
		delete(s.records, key)
		return
	}
	s.records[key] = slot{at, s.records[key].progress}
	s.files[keyOf(e.File)] = key
}

// get returns the entry for an identifier's key, or nil.
func (s *state) get(key digest.Sum) (*entry, error) {
	s.mu.Lock()
	record, ok := s.records[key]
	s.mu.Unlock()
	if !ok {
		return nil, nil
	}
	return s.log.Read(record.at)
}

// sentFrom returns the entry last sent from a file, or nil.
func (s *state) sentFrom(file string) (*entry, error) {
	s.mu.Lock()
	key := s.files[keyOf(file)]
	s.mu.Unlock()
	e, err := s.get(key)
	if e == nil || e.File != file {
		return nil, err
	}
	return e, nil
}

// each visits the entries whose progress is at most upTo, in the order of their lines.
func (s *state) each(upTo progress, visit func(*entry) error) error {
	for _, at := range s.positions(upTo) {
		e, err := s.log.Read(at)
		if err == nil {
			err = visit(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *state) positions(upTo progress) (all []journal.Position) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, record := range s.records {
		if record.progress <= upTo {
			all = append(all, record.at)
		}
	}
	slices.SortFunc(all, func(a, b journal.Position) int { return cmp.Compare(a.Offset, b.Offset) })
	return all
}

// keysAfter returns the keys of the published records that the folder still holds, in
// order, starting after last and coming round to it.
func (s *state) keysAfter(last digest.Sum) []digest.Sum {
	s.mu.Lock()
	defer s.mu.Unlock()
	keys := make([]digest.Sum, 0, len(s.records))
	for key, record := range s.records {
		if record.progress != missing {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, digest.Sum.Compare)
	next, found := slices.BinarySearchFunc(keys, last, digest.Sum.Compare)
	if found {
		next++
	}
	return slices.Concat(keys[next:], keys[:next])
}

// isMissing reports whether a record was published and no file has its identifier.
func (s *state) isMissing(key digest.Sum) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	record, ok := s.records[key]
	return ok && record.progress == missing
}

func (s *state) progress(key digest.Sum) progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.records[key].progress
}

// advance raises the progress of a record, if it was ever published.
func (s *state) advance(key digest.Sum, to progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if record, ok := s.records[key]; ok {
		s.records[key] = slot{record.at, max(record.progress, to)}
	}
}

// reset takes a record back to inPlace.
func (s *state) reset(key digest.Sum) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records[key] = slot{s.records[key].at, inPlace}
}

// flushEvery bounds the lines that wait in memory.
const flushEvery = 4096

// note adds a line, which the next flush makes durable.
func (s *state) note(e entry) error {
	s.mu.Lock()
	if !s.changed { // twice, so that one damaged line cannot make an unclosed journal look closed
		s.changed = true
		s.index(s.log.Append(&e), &e)
	}
	s.index(s.log.Append(&e), &e)
	due := s.lines%flushEvery == 0
	s.mu.Unlock()
	if due {
		return s.flush()
	}
	return nil
}

// forget notes that the folder no longer answers for a record.
func (s *state) forget(identifier string) error {
	return s.note(entry{Identifier: identifier, Withdrawn: true})
}

// markUnsent notes that the catalog may not have a record's content, so that it
// will be sent again.
func (s *state) markUnsent(key digest.Sum) error {
	e, err := s.get(key)
	if e == nil || e.Sum.IsZero() {
		return err
	}
	e.Sum = digest.Sum{}
	return s.note(*e)
}

func (s *state) flush() error {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	return s.log.Flush(s.log.Size())
}

// close saves the journal, with one line for each record.
func (s *state) close() error {
	defer s.log.Close()
	if err := s.flush(); err != nil || s.readOnly || s.log.Damaged == 0 && s.lines == len(s.records) {
		return err
	}
	return s.log.Compact(slices.Values(s.positions(current)))
}
