package publish

import (
	"cmp"
	"io/fs"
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
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// stamp tells that a file is unchanged without reading it.
type stamp struct {
	Size    int64 `json:"size,omitempty"`
	ModTime int64 `json:"mtime,omitempty"` // Unix nanoseconds
}

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

// sharing says who owns and who sees a record.
type sharing struct {
	Group  string `json:"group,omitempty"` // as the user gave it
	Public bool   `json:"public,omitempty"`
}

// standing is how far a run has come with a published record.
type standing uint8

const (
	unseen  standing = iota // no file has its identifier
	seen                    // a file has
	held                    // the file that it was published from has
	settled                 // the catalog has that file's content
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
}

type slot struct {
	at       journal.Position
	standing standing
}

func keyOf(text string) digest.Sum { return digest.Strings(text) }

func openState(dir *disk.Dir, name string) (_ *state, err error) {
	s := &state{readOnly: dir.ReadOnly(), records: map[digest.Sum]slot{}, files: map[digest.Sum]digest.Sum{}}
	if s.log, err = journal.Open(dir, name, s.index); err != nil {
		return nil, err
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
	s.records[key] = slot{at, s.records[key].standing}
	if !e.Sum.IsZero() {
		s.files[keyOf(e.File)] = key
	}
}

// get returns the entry for an identifier's key, or nil.
func (s *state) get(key digest.Sum) (*entry, error) {
	s.mu.Lock()
	found, ok := s.records[key]
	s.mu.Unlock()
	if !ok {
		return nil, nil
	}
	return s.log.Read(found.at)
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

// each visits the entries in the order of their lines.
func (s *state) each(visit func(*entry)) error {
	for _, at := range s.positions() {
		e, err := s.log.Read(at)
		if err != nil {
			return err
		}
		visit(e)
	}
	return nil
}

func (s *state) positions() []journal.Position {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make([]journal.Position, 0, len(s.records))
	for _, record := range s.records {
		all = append(all, record.at)
	}
	slices.SortFunc(all, func(a, b journal.Position) int { return cmp.Compare(a.Offset, b.Offset) })
	return all
}

func (s *state) standing(key digest.Sum) standing {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.records[key].standing
}

// advance raises the standing of a record, if it was ever published.
func (s *state) advance(key digest.Sum, to standing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if record, ok := s.records[key]; ok {
		s.records[key] = slot{record.at, max(record.standing, to)}
	}
}

// flushEvery bounds the lines that wait in memory.
const flushEvery = 4096

// note adds a line whose loss would cost no more than reading a file again.
func (s *state) note(e entry) error {
	if s.readOnly {
		return nil
	}
	s.mu.Lock()
	s.index(s.log.Append(&e), &e)
	due := s.lines%flushEvery == 0
	s.mu.Unlock()
	if due {
		return s.flush()
	}
	return nil
}

// commit adds a line and makes it durable.
func (s *state) commit(e entry) error {
	if err := s.note(e); err != nil {
		return err
	}
	return s.flush()
}

// doubt durably stops vouching for records before a request changes them, so
// that a run that dies meanwhile leaves them to be sent again.
func (s *state) doubt(keys ...digest.Sum) error {
	for _, key := range keys {
		e, err := s.get(key)
		if e != nil && !e.Sum.IsZero() {
			e.Sum = digest.Sum{}
			err = s.note(*e)
		}
		if err != nil {
			return err
		}
	}
	return s.flush()
}

func (s *state) flush() error {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	return s.log.Flush(s.log.Size())
}

// close saves the journal, rewriting it once most of its lines are outdated.
func (s *state) close() error {
	defer s.log.Close()
	if err := s.flush(); err != nil || s.readOnly || s.log.Damaged == 0 && s.lines <= 2*len(s.records) {
		return err
	}
	return s.log.Compact(slices.Values(s.positions()))
}
