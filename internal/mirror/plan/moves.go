package plan

import (
	"math/bits"
	"slices"
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/state"
)

// When one record leaves a source as another arrives with the same path or the
// same identifier, and no third has it, they are one record. It keeps its file.

func pathAndIdentifier(path, identifier hash) hash { return path ^ bits.RotateLeft64(identifier, 1) }

// isUnlisted reports whether a path or identifier is that of a record which was
// not yet listed when the first new record came, and so may have moved.
func (p *Plan) isUnlisted(s *Source, trait hash) bool {
	if s.unlisted == nil {
		s.unlisted = []hash{}
		for _, r := range p.of(s.ID) {
			if r.name != 0 && !r.is(listed) {
				s.unlisted = append(s.unlisted, r.path, r.identifier)
			}
		}
		slices.Sort(s.unlisted)
	}
	_, found := slices.BinarySearch(s.unlisted, trait)
	return found && trait != 0
}

func (p *Plan) matchMoves() {
	for _, s := range p.sources {
		s.unlisted = nil
		p.matchMovesBy(s, true, pathAndIdentifier)
		p.matchMovesBy(s, false, func(path, _ hash) hash { return path })
		p.matchMovesBy(s, false, func(_, identifier hash) hash { return identifier })
	}
}

// matchMovesBy pairs the records that have one trait in common. If the trait is
// conclusive, that holds even where the listing failed or the filters have changed.
func (p *Plan) matchMovesBy(s *Source, conclusive bool, trait func(path, identifier hash) hash) {
	type pair struct {
		other   state.ID
		records int32
	}
	arrivals := func(yield func(state.ID, hash) bool) {
		for _, records := range [][]waiter{p.stillWaiting(), s.failedArrivals} {
			for _, w := range records {
				if p.index.Source(w.id) == s.ID && p.rows.At(w.id).name == 0 && !yield(w.id, trait(w.path, w.identifier)) {
					return
				}
			}
		}
	}
	pairs := map[hash]pair{}
	for _, trait := range arrivals {
		pairs[trait] = pair{records: pairs[trait].records + 1}
	}
	if delete(pairs, 0); len(pairs) == 0 {
		return
	}
	for id, r := range p.of(s.ID) {
		if found, ok := pairs[trait(r.path, r.identifier)]; ok && r.name != 0 {
			pairs[trait(r.path, r.identifier)] = pair{id, found.records + 1}
		}
	}
	for id, trait := range arrivals {
		found := pairs[trait]
		if found.records != 2 || found.other == 0 || p.rows.At(found.other).is(listed) {
			continue
		}
		switch old := p.folder.Entry(found.other); {
		case old == nil || p.isFilteredOut(s, found.other, old) || !conclusive && !p.hasLeft(s, found.other, old):
		case p.rows.At(id).is(failed): // it keeps its file, as any record that fails does
			p.Spare(found.other)
		case conclusive || s.isComplete() || s.reach == WithGaps && s.groups[old.Group]:
			p.move(s, id, found.other, old)
		case old.Unique.IsZero() || old.Unique != p.folder.Waiting(id).Unique: // else it is dropped as a duplicate
			p.moveInDoubt(s, id, found.other, old)
		}
	}
}

func (p *Plan) move(s *Source, id, from state.ID, old *state.Entry) {
	p.inherit(s, id, old, !s.HasNamer)
	p.rows.At(id).flags |= moved
	p.forget(s, from)
}

// moveInDoubt deals with a new record that is like one which an incomplete listing
// lacks. Writing it would double the record if it has moved, and replacing the other
// would lose that one if not. Some listings are never complete, so time tells
// instead: whatever is listed gets fetched within MaxAge.
func (p *Plan) moveInDoubt(s *Source, id, from state.ID, old *state.Entry) {
	first := p.folder.Entry(id) // its Checked is when it first came
	switch {
	case first == nil || first.Checked == 0:
		p.do(Action{Verb: Note, ID: id, By: s, Before: first, After: &state.Entry{Source: s.ID, Key: p.index.Key(id), Checked: p.folder.Waiting(id).Checked}})
	case old.Checked > first.Checked: // the source has both
		return
	case p.now.Sub(time.UnixMicro(first.Checked)) > s.MaxAge:
		p.move(s, id, from, old)
		return
	}
	p.rows.At(id).flags &^= waiting
	p.folder.Do(Action{Verb: Postpone, ID: id, By: s, Reason: "it may be " + old.Name + " at a new place, which a complete listing will show, or else the passing of --max-age"})
}

// inherit gives a waiting record the file of old, to be brought up to date. If
// keepName is set, it keeps its name too, whichever the record wants.
func (p *Plan) inherit(s *Source, id state.ID, old *state.Entry, keepName bool) {
	o := p.folder.Waiting(id)
	after := o.Clone()
	after.File, after.Wanted, after.URL, after.Listing, after.Unique = old.File, old.Wanted, old.URL, digest.Sum{}, digest.Sum{}
	if old.Dropped == nil && old.Unique == o.Unique {
		after.Unique = o.Unique
	}
	if keepName && old.Chain == o.Chain {
		after.SetName(old.Name, o.Name)
	}
	p.rows.At(id).flags &^= added
	p.do(Action{Verb: Note, ID: id, By: s, Before: p.folder.Entry(id), After: after})
}
