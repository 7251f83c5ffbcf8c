package folder

import (
	"time"

	"github.com/harvest/harvest/internal/prune"
)

// Sweep is what a complete listing showed of the files it did not include.
type Sweep struct {
	// Withdrawn, Dropped and Excluded count the files that stay although their
	// record has left the source, is dropped by a modifier, or is outside the filters.
	Withdrawn, Dropped, Excluded int
	// Refusal says why nothing was removed, if something was to be.
	Refusal error
}

// PrunePolicy says what Sweep removes.
type PrunePolicy struct {
	Gone, Excluded bool
	Force          bool
}

// sharedGrace is how long a file outlives its record if a source that also
// listed it has not run since.
const sharedGrace = 7 * 24 * time.Hour

// Sweep deals with the entries that the listing did not include. Call it only
// after a complete listing, while no Store is running.
func (s *Source) Sweep(policy PrunePolicy) (Sweep, error) {
	if err := s.f.commit(); err != nil {
		return Sweep{}, err
	}
	withdrawn, dropped, excluded, kept := s.sort()
	sweep := Sweep{Withdrawn: len(withdrawn), Dropped: len(dropped), Excluded: len(excluded)}
	if !policy.Gone {
		return sweep, nil
	}
	if !policy.Excluded {
		excluded = nil
	}
	if lost := len(withdrawn) + len(dropped); !policy.Force && lost+len(excluded) > 0 {
		if sweep.Refusal = prune.Guard(s.listed, lost, kept+lost); sweep.Refusal != nil {
			return sweep, nil
		}
	}
	sweep.Withdrawn -= s.remove(withdrawn, "it has left the source")
	sweep.Dropped -= s.remove(dropped, "a modifier drops it")
	sweep.Excluded -= s.remove(excluded, "it is outside the filters")
	return sweep, s.f.commit()
}

// sort sorts the source's files. kept counts those that it had before this run
// and still lists.
func (s *Source) sort() (withdrawn, unwanted, outside []slotID, kept int) {
	f := s.f
	f.mu.Lock()
	defer f.mu.Unlock()
	for id, slot := range f.all {
		switch hasFile := !slot.name.IsZero(); {
		case slot.source != s.id:
		case slot.marks&listed == 0 && !hasFile:
			f.delete(id)
		case slot.marks&listed == 0:
			if entry := f.entry(id); entry == nil {
				continue
			} else if s.hasLeft(slot, entry) {
				withdrawn = append(withdrawn, id)
			} else if outside = append(outside, id); entry.ExcludedUnder != s.filter {
				entry.ExcludedUnder = s.filter
				f.put(id, entry)
			}
		case hasFile && slot.marks&dropped != 0:
			unwanted = append(unwanted, id)
		case hasFile && slot.marks&added == 0:
			kept++
		}
	}
	return withdrawn, unwanted, outside, kept
}

// hasLeft tells a record that the source has withdrawn from one that the
// filters keep out. In doubt it is the latter.
func (s *Source) hasLeft(slot *slot, entry *Entry) bool {
	visible, known := s.groups[entry.Group]
	switch {
	case slot.marks&excluded != 0, known && !visible:
		return false
	case entry.ListedUnder == s.filter:
		return true
	}
	return entry.ExcludedUnder != s.filter && (visible || !s.hides)
}

func (s *Source) remove(ids []slotID, reason string) (removed int) {
	f := s.f
	for _, id := range ids {
		f.mu.Lock()
		// Another source may have taken it over since it was sorted.
		if entry := f.entry(id); entry != nil && !s.mayBeShared(entry) {
			change := Change{Kind: Removed, File: entry.File, URL: entry.URL, Identifier: entry.Identifier, Reason: reason}
			w := &write{id: id, source: s, before: entry, change: change}
			if f.enqueue(w); entry.Dropped != nil && f.slot(id).marks&listed != 0 {
				remembered := *entry // so that it is not fetched again only to be dropped
				remembered.Stored = Stored{}
				f.put(id, &remembered)
			}
			removed++
		}
		behind := len(f.batch) >= maxBatch
		f.mu.Unlock()
		if behind && f.commit() != nil {
			break
		}
	}
	return removed
}

func (s *Source) mayBeShared(entry *Entry) bool {
	if entry.TakenFrom.IsZero() {
		return false
	}
	last := s.lastRun(entry.TakenFrom)
	return last.UnixMicro() <= entry.TakenAt && time.Since(last) < sharedGrace
}
