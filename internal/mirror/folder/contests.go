package folder

import (
	"cmp"
	"time"

	"github.com/harvest/harvest/internal/mirror/filename"
)

// A record keeps a name that an earlier run gave it. New records that want one
// name all get a suffix, the first of them included, so that the outcome does
// not depend on who came first.

// contest is a name that new records wanted while it was taken.
type contest struct {
	name   string
	first  slotID
	losers int
	// ambiguous is set if the file that the owner took over could as well be a loser's.
	ambiguous bool
}

func (f *Folder) lose(name string, id slotID) *contest {
	key := filename.Key(name)
	if f.contests[key] == nil {
		f.contests[key] = &contest{name: name, first: id}
	}
	f.contests[key].losers++
	return f.contests[key]
}

// yieldContestedName suffixes a write that has not reached the disk yet, if
// others have come to want its name. The caller holds f.mu.
func (f *Folder) yieldContestedName(w *write) {
	s := f.slot(w.id)
	contested := s.name
	if w.after == nil || s.marks&newlyNamed == 0 || f.contests[contested] == nil {
		return
	}
	if name := f.vacantFallback(w.id, w.after.File); name != "" {
		f.lose(w.after.File, w.id)
		w.after.setName(name, w.after.wanted())
		w.change.File = name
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
		id, name := cmp.Or(f.names[key], c.first), ""
		entry := f.entry(id)
		switch {
		case entry == nil || entry.File == "":
		case f.names[key] == 0:
			if c.losers == 1 && entry.Wanted == c.name && f.isVacant(c.name) {
				name = c.name
			}
		case f.slot(id).marks&newlyNamed != 0 || c.ambiguous:
			name = f.vacantFallback(id, entry.File)
			f.slot(id).marks &^= newlyNamed
		}
		f.mu.Unlock()
		if name != "" {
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
	moved.setName(name, entry.wanted())
	change := Change{Kind: Renamed, Reason: "another record wanted or had the name", Uncounted: true}
	w := &write{id: id, source: f.sources[entry.Source], before: entry, after: &moved, change: change}
	return f.stage(w, data, time.Unix(0, entry.ModTime))
}
