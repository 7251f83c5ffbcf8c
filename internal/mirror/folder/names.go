package folder

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strconv"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/filename"
	"github.com/harvest/harvest/internal/record/iso"
)

// placement is the file that a record is to have.
type placement struct {
	name   string
	found  *iso.Record // the same record, in a file there that no source owns
	shared bool        // another source has the same record there
}

// suffixedName returns the nth name that a record may get in place of name. The
// first depends on the record alone, and the rest on its source too.
func (s slot) suffixedName(name string, n int) string {
	record := string(binary.LittleEndian.AppendUint32(s.key[:], s.server))
	if n == 0 {
		return filename.Suffixed(name, digest.Strings(record).String()[:8])
	}
	return filename.Suffixed(name, digest.Strings(record, string(s.source[:]), strconv.Itoa(n)).String()[:16])
}

// fallbacks yields a record's suffixed names without end. The caller holds f.mu.
func (f *Folder) fallbacks(id slotID, name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		n := 0
		if f.hasTwin(id) { // they would race for the first
			n = 1
		}
		for yield(f.slot(id).suffixedName(name, n)) {
			n++
		}
	}
}

// place picks and reserves the record's file name.
func (s *Source) place(item Item, o *Offer) (placement, error) {
	f := s.f
	if item.Entry != nil && item.Entry.wanted() == o.Name {
		return placement{name: item.Entry.File}, nil
	}
	// The usual case is looked up here, so that no worker holds the lock for the disk.
	wantedIsAbsent, suffixed := f.isAbsent(o.Name), s.suffixedFiles(item, o.Name)
	f.mu.Lock()
	defer f.mu.Unlock()
	if other := s.giveWay(item); other != nil {
		return placement{name: other.File, shared: true}, nil
	}
	for _, name := range suffixed {
		if f.names[filename.Key(name)] != 0 {
			continue
		}
		if found, _, _ := f.examine(name, o); found != nil {
			return f.reserve(item.id, placement{name: name, found: found}), nil
		}
	}
	if key := filename.Key(o.Name); wantedIsAbsent && f.names[key] == 0 && f.contests[key] == nil {
		f.slot(item.id).marks |= newlyNamed
		return f.reserve(item.id, placement{name: o.Name}), nil
	}
	place, err := s.tryWanted(item, o)
	for name := range f.fallbacks(item.id, o.Name) {
		if place.name != "" || err != nil {
			break
		}
		place, err = s.try(name, item, o)
	}
	return place, err
}

// suffixedFiles lists the files that have one of a record's usual suffixes. With
// the state lost, those still say whose they are.
func (s *Source) suffixedFiles(item Item, name string) []string {
	if s.f.startedEmpty {
		return nil
	}
	record := slot{source: s.id, key: item.key, server: item.server}
	return slices.DeleteFunc([]string{record.suffixedName(name, 1), record.suffixedName(name, 0)}, s.f.isAbsent)
}

// tryWanted is try for the name that the record wants, which it may have to contest.
func (s *Source) tryWanted(item Item, o *Offer) (place placement, err error) {
	f, key := s.f, filename.Key(o.Name)
	owner := f.names[key]
	if owner != 0 || f.contests[key] == nil {
		place, err = s.try(o.Name, item, o)
	}
	if place.found != nil {
		f.slot(item.id).marks |= adopted
	}
	if place.name == "" && (owner != 0 || f.contests[key] != nil) {
		contest := f.lose(o.Name, item.id)
		if owner != 0 && f.slot(owner).marks&adopted != 0 && !contest.ambiguous {
			found, _, _ := f.examine(o.Name, o)
			contest.ambiguous = found != nil
		}
	}
	return place, err
}

// try gives the record one name, or returns a placement without any. The caller
// holds f.mu.
func (s *Source) try(name string, item Item, o *Offer) (placement, error) {
	f := s.f
	switch owner := f.names[filename.Key(name)]; {
	case owner == item.id: // its own name, perhaps in other letter case
		return placement{name: name}, nil
	case owner == 0:
		found, free, err := f.examine(name, o)
		if err != nil {
			return placement{}, fmt.Errorf("cannot use the name %s: %w", name, err)
		} else if free || found != nil {
			return f.reserve(item.id, placement{name: name, found: found}), nil
		}
	case f.slot(owner).marks&listed != 0 && f.alike(owner, item.id):
		if f.slot(item.id).name.IsZero() { // a file of its own goes once the other's is there
			f.putSharer(item.id, s.chain)
		}
		return placement{name: name, shared: true}, nil
	}
	return placement{}, nil
}

func (f *Folder) isAbsent(name string) bool {
	_, err := f.dir.Lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

func (f *Folder) reserve(id slotID, p placement) placement {
	f.names[filename.Key(p.name)] = id
	return p
}

// isVacant reports whether a name is neither owned nor on the disk.
func (f *Folder) isVacant(name string) bool {
	return f.names[filename.Key(name)] == 0 && f.isAbsent(name)
}

// vacantFallback returns a suffixed name for a record, or "" if the disk does not tell.
func (f *Folder) vacantFallback(id slotID, wanted string) string {
	for name := range f.fallbacks(id, wanted) {
		if f.isVacant(name) {
			return name
		} else if _, err := f.dir.Lstat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return ""
}
