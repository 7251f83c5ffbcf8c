package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/harvest/harvest/internal/digest"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/filename"
	"github.com/harvest/harvest/internal/iso"
)

// A record keeps a name that an earlier run gave it. New records that want one
// name all get a suffix, the first of them included, so that the outcome does
// not depend on who came first.

// contest is a name that new records wanted while it was taken.
type contest struct {
	name   string
	first  slotID
	losers int
}

// placement is the file that a record is to have.
type placement struct {
	name   string
	found  *iso.Record // the same record, in a file there that no source owns
	shared bool        // another source is writing the same record there
}

// alternatives lists the names that a record wanting name may get, best first.
func alternatives(name string, source, key digest.Sum, url string) []string {
	record := string(key[:]) + fetch.HostOf(url)
	return []string{
		name,
		filename.Suffixed(name, digest.Strings(record).String()[:8]),
		filename.Suffixed(name, digest.Strings(record, string(source[:])).String()[:16]),
	}
}

// place picks and reserves the record's file name.
func (s *Source) place(item Item, o *Offer) (placement, error) {
	f, names := s.f, alternatives(o.Name, s.id, item.key, o.URL)
	if item.Entry != nil && slices.Contains(names, item.Entry.File) {
		return placement{name: item.Entry.File}, nil
	}
	// The usual case is settled here, so that no worker holds the lock for the disk.
	wantedIsAbsent, suffixedIsAbsent := f.isAbsent(names[0]), f.startedEmpty || f.isAbsent(names[1])
	f.mu.Lock()
	defer f.mu.Unlock()
	// With the state lost, a suffixed file still says whose it is.
	if !suffixedIsAbsent && f.names[filename.Key(names[1])] == 0 {
		if found, _, _ := f.examine(names[1], o); found != nil {
			return f.reserve(item.id, placement{name: names[1], found: found}), nil
		}
	}
	for i, name := range names {
		key := filename.Key(name)
		owner := f.names[key]
		switch {
		case owner == item.id: // its own name, in other letter case
			return placement{name: name}, nil
		case owner != 0 && s.sharesWith(f.slot(owner), f.slot(item.id)):
			return placement{name: name, shared: true}, nil
		case i == 0 && (owner != 0 || f.contests[key] != nil):
			f.lose(name, item.id)
		case i == 0 && wantedIsAbsent:
			f.slot(item.id).marks |= newlyNamed
			return f.reserve(item.id, placement{name: name}), nil
		case owner == 0:
			found, free, err := f.examine(name, o)
			if err != nil {
				return placement{}, fmt.Errorf("cannot use the name %s: %w", name, err)
			}
			if free || found != nil {
				return f.reserve(item.id, placement{name: name, found: found}), nil
			}
		}
	}
	return placement{}, fmt.Errorf("the name %s and its alternatives are all taken by other files", o.Name)
}

func (f *Folder) isAbsent(name string) bool {
	_, err := f.dir.Lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

func (f *Folder) reserve(id slotID, p placement) placement {
	f.names[filename.Key(p.name)] = id
	return p
}

func (s *Source) sharesWith(owner, own *slot) bool {
	other := s.f.sources[owner.source]
	return owner.key == own.key && owner.server == own.server && owner.marks&listed != 0 && other != nil && other.chain == s.chain
}

func (f *Folder) lose(name string, id slotID) {
	key := filename.Key(name)
	if f.contests[key] == nil {
		f.contests[key] = &contest{name: name, first: id}
	}
	f.contests[key].losers++
}

// examine looks at a name that no source owns. If a file there is the offered
// record, in whatever version, it is returned.
func (f *Folder) examine(name string, o *Offer) (same *iso.Record, free bool, err error) {
	info, err := f.dir.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, true, nil
	} else if err != nil {
		return nil, false, err
	}
	found := f.parse(name, info)
	switch {
	case found == nil:
	case found.Identifier != "" && (found.Identifier == o.Identifier || found.Identifier == o.Record.Identifier),
		found.Identifier == "" && o.Identifier == "" && (found.Title == "" || found.Title == o.Record.Title):
		if int64(len(found.Bytes)) != info.Size() { // in another encoding, so not to be kept as it is
			found.Bytes = nil
		}
		return found, false, nil
	}
	return nil, false, nil
}

// holdsContent reports whether the file found needs no rewriting.
func (p placement) holdsContent(o *Offer) bool {
	record := o.Record
	if o.Stamp && p.found.DateStamp != "" {
		if restamped, err := record.WithDateStamp(p.found.DateStamp); err == nil {
			record = restamped
		}
	}
	return p.found.Bytes != nil && p.found.Fingerprint(o.Volatile) == record.Fingerprint(o.Volatile)
}

// vacant returns the first of names that is neither owned nor on the disk, or "".
func (f *Folder) vacant(names []string) string {
	for _, name := range names {
		if f.isAbsent(name) && f.names[filename.Key(name)] == 0 {
			return name
		}
	}
	return ""
}

// yieldContestedName suffixes a write that has not reached the disk yet, if
// others have come to want its name. The caller holds f.mu.
func (f *Folder) yieldContestedName(w *write) {
	s := f.slot(w.id)
	contested := s.name
	if w.after == nil || s.marks&newlyNamed == 0 || f.contests[contested] == nil {
		return
	}
	if name := f.vacant(alternatives(w.after.File, s.source, s.key, w.after.URL)[1:]); name != "" {
		f.lose(w.after.File, w.id)
		w.after.File, w.change.File = name, name
		s.marks &^= newlyNamed
		f.put(w.id, w.after)
		f.releaseName(w.id, contested)
	}
}

// settleNames moves a new record off a name that turned out to be contested,
// and gives a name that has come free to the one record that wanted it.
func (f *Folder) settleNames() error {
	for key, c := range f.contests { // nothing else adds to it now
		f.mu.Lock()
		id, name := f.names[key], ""
		if id == 0 && c.losers == 1 {
			id, name = c.first, f.vacant([]string{c.name})
		}
		entry := f.entry(id)
		if entry != nil && f.slot(id).marks&newlyNamed != 0 {
			name = f.vacant(alternatives(entry.File, entry.Source, entry.Key, entry.URL)[1:])
			f.slot(id).marks &^= newlyNamed
		}
		f.mu.Unlock()
		if entry != nil && name != "" {
			if err := f.move(id, entry, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *Folder) move(id slotID, entry *Entry, name string) error {
	data := f.read(entry.File, entry.Sum)
	if data == nil && !f.dir.ReadOnly() {
		return nil // someone else has changed it; the next run restores it
	}
	moved := *entry
	moved.File = name
	change := Change{Kind: Renamed, Reason: "another record wanted or had the name", Uncounted: true}
	w := &write{id: id, source: f.sources[entry.Source], before: entry, after: &moved, change: change}
	return f.stage(w, data, time.Unix(0, entry.ModTime))
}
