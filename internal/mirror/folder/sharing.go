package folder

import (
	"iter"
	"slices"
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
)

// Sources that make the same record by the same chain share one file. It belongs
// to whichever listed the record first in the latest run, so a source that is
// renamed keeps its files. Each of the others has a sharer's entry, without a
// file, which keeps the owner from pruning it.

// sharedGrace is how long a sharer's entry counts if its source stops running.
const sharedGrace = 7 * 24 * time.Hour

// sameRecord ranges over the slots that other sources have for the record of id.
func (x *index) sameRecord(id slotID) iter.Seq2[slotID, *slot] {
	return func(yield func(slotID, *slot) bool) {
		own := x.slot(id)
		for other := x.byKey[own.key]; other != 0; other = x.slot(other).sameKey {
			if s := x.slot(other); other != id && s.server == own.server && !yield(other, s) {
				return
			}
		}
	}
}

// chainOf returns the chain that a slot's source has in this run, or last had.
func (f *Folder) chainOf(id slotID) digest.Sum {
	if running := f.sources[f.slot(id).source]; running != nil {
		return running.chain
	} else if entry := f.entry(id); entry != nil {
		return entry.Chain
	}
	return digest.Sum{}
}

// alike reports whether two slots' sources are known to make the same file.
func (f *Folder) alike(a, b slotID) bool {
	x, y, chain := f.slot(a), f.slot(b), f.chainOf(a)
	return x.key == y.key && x.server == y.server && !chain.IsZero() && chain == f.chainOf(b)
}

// hasTwin reports whether another source makes another file of the same record.
func (f *Folder) hasTwin(id slotID) bool {
	for other, s := range f.sameRecord(id) {
		if (s.marks&listed != 0 || !s.name.IsZero()) && !f.alike(id, other) {
			return true
		}
	}
	return false
}

// join looks for another source's file of a record that has none of its own;
// sharer is its entry, if it shared one before. The file is taken over, unless
// its owner has listed the record in this run. The caller holds f.mu.
func (s *Source) join(id slotID, sharer *Entry) (taken, shared *Entry) {
	f := s.f
	for other, slot := range f.sameRecord(id) {
		entry := f.entry(other)
		if entry == nil || entry.File == "" {
			continue
		}
		// Sources that run in turn get a new chain in turn; the first must not make a twin.
		sharedUntilNow := sharer != nil && sharer.Chain == entry.Chain && f.sources[slot.source] == nil
		if !f.alike(id, other) && !sharedUntilNow {
			continue
		}
		if slot.marks&listed != 0 {
			f.putSharer(id, s.chain)
			return nil, entry
		}
		f.putSharer(other, entry.Chain)
		entry.Source = s.id
		f.put(id, entry)
		return entry, nil
	}
	if sharer != nil {
		f.delete(id)
	}
	return nil, nil
}

// giveWay makes the source a sharer if another has stored what it would make of
// the record, and returns that one's entry. A file of its own, from a time when
// the chains differed, goes, unless it has the better name. The caller holds f.mu.
func (s *Source) giveWay(item Item) (shared *Entry) {
	f, own := s.f, item.Entry
	for other, slot := range f.sameRecord(item.id) {
		if slot.name.IsZero() || slot.marks&dropped != 0 || !f.alike(item.id, other) {
			continue
		}
		entry := f.entry(other)
		if entry == nil || entry.Chain != s.chain || f.isAbsent(entry.File) {
			continue
		}
		if own != nil && own.File != "" {
			if own.File == entry.Wanted {
				continue
			}
			s.enqueueRemoval(item.id, own, sharedReason)
		}
		f.putSharer(item.id, s.chain)
		return entry
	}
	return nil
}

const sharedReason = "another source has the same record"

func (f *Folder) putSharer(id slotID, chain digest.Sum) {
	s := f.slot(id)
	f.put(id, &Entry{Source: s.source, Key: s.key, Server: s.server, Chain: chain, SharedAt: time.Now().UnixMicro()})
}

// hasSharer reports whether a source that may still list the record depends on
// the file of id.
func (f *Folder) hasSharer(id slotID) bool {
	var needed, stored []digest.Sum // chains
	for other, s := range f.sameRecord(id) {
		running := f.sources[s.source]
		switch entry := f.entry(other); {
		case entry == nil || entry.Dropped != nil:
		case entry.File != "":
			stored = append(stored, entry.Chain)
		case s.marks&listed != 0 || running == nil || !running.listedAll:
			needed = append(needed, entry.Chain)
		}
	}
	return slices.ContainsFunc(needed, func(chain digest.Sum) bool { return !slices.Contains(stored, chain) })
}

// expireSharers forgets the sharers that have not listed their record of late.
func (f *Folder) expireSharers() {
	for id, s := range f.all {
		if s.marks&sharing == 0 {
			continue
		}
		if entry := f.entry(id); entry == nil || time.Since(time.UnixMicro(entry.SharedAt)) > sharedGrace {
			f.delete(id)
		}
	}
}
