package folder

import "github.com/harvest/harvest/internal/mirror/prune"

// Sweep is what a complete listing showed of the files it did not include.
type Sweep struct {
	// Withdrawn, Dropped and Excluded count the files that stay although their
	// record has left the source, is dropped by a modifier, or is outside the filters.
	Withdrawn, Dropped, Excluded int
	// ForOthers counts those that stay because another source may list their record.
	ForOthers int
	// Refusal says why nothing was removed, if something was to be.
	Refusal error
}

// PrunePolicy says what Sweep removes.
type PrunePolicy struct {
	Gone, Excluded bool
	Force          bool
}

// Sweep deals with the entries that the listing did not include. Call it only
// after a complete listing, while no Store is running.
func (s *Source) Sweep(policy PrunePolicy) (Sweep, error) {
	if err := s.f.commit(); err != nil {
		return Sweep{}, err
	}
	files := s.sort()
	if policy.Gone && (len(files.withdrawn)+files.forOthers > 0 || policy.Excluded && len(files.excluded) > 0) {
		s.f.listings.Wait() // another source may yet list them, or turn out not to
		files = s.sort()
	}
	sweep := Sweep{Withdrawn: len(files.withdrawn), Dropped: len(files.dropped), Excluded: len(files.excluded), ForOthers: files.forOthers}
	if !policy.Gone {
		return sweep, nil
	}
	if !policy.Excluded {
		files.excluded = nil
	}
	if lost := sweep.Withdrawn + sweep.Dropped; !policy.Force && lost+len(files.excluded) > 0 {
		if sweep.Refusal = prune.Guard(s.listed, lost, files.kept+lost); sweep.Refusal != nil {
			return sweep, nil
		}
	}
	sweep.Withdrawn -= s.remove(files.withdrawn, "it has left the source")
	sweep.Dropped -= s.remove(files.dropped, "a modifier drops it")
	sweep.Excluded -= s.remove(files.excluded, "it is outside the filters")
	return sweep, s.f.commit()
}

// sorted is a source's files by what is to become of them.
type sorted struct {
	withdrawn, dropped, excluded []slotID
	forOthers                    int
	kept                         int // it had them before this run, and still lists them
}

func (s *Source) sort() (files sorted) {
	f := s.f
	f.mu.Lock()
	defer f.mu.Unlock()
	for id, slot := range f.all {
		switch hasFile := !slot.name.IsZero(); {
		case slot.source != s.id:
		case slot.marks&listed == 0 && !hasFile:
			f.delete(id)
		case slot.marks&listed == 0:
			s.sortUnlisted(id, &files)
		case hasFile && slot.marks&(dropped|failed) == dropped:
			files.dropped = append(files.dropped, id)
		case hasFile && slot.marks&added == 0:
			files.kept++
		}
	}
	return files
}

func (s *Source) sortUnlisted(id slotID, files *sorted) {
	f := s.f
	entry := f.entry(id)
	if entry == nil {
		return
	}
	left := s.hasLeft(f.slot(id), entry)
	if !left && entry.ExcludedUnder != s.filter {
		entry.ExcludedUnder = s.filter
		f.put(id, entry)
	}
	switch {
	case f.hasSharer(id):
		files.forOthers++
	case left:
		files.withdrawn = append(files.withdrawn, id)
	default:
		files.excluded = append(files.excluded, id)
	}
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
		// Another source may have come to share it since it was sorted.
		isListed := f.slot(id).marks&listed != 0
		if entry := f.entry(id); entry != nil && (isListed || !f.hasSharer(id)) {
			if s.enqueueRemoval(id, entry, reason); isListed {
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

// enqueueRemoval ends an entry and its file. The caller holds f.mu.
func (s *Source) enqueueRemoval(id slotID, entry *Entry, reason string) {
	change := Change{Kind: Removed, File: entry.File, URL: entry.URL, Identifier: entry.Identifier, Reason: reason}
	s.f.enqueue(&write{id: id, source: s, before: entry, change: change})
}
