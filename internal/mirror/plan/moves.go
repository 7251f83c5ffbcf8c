package plan

import (
	"math/bits"
	"slices"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/state"
)

// When one record leaves a source as another arrives with the same path or the
// same identifier, and no third has it, they are one record. It keeps its file.

func pathAndIdentifier(path, identifier hash) hash { return path ^ bits.RotateLeft64(identifier, 1) }

// mayHaveMoved reports whether a new record has the path or identifier of one
// that was not yet listed when the first new record came.
func (p *Plan) mayHaveMoved(s *Source, o *Offer) bool {
	if s.unlisted == nil {
		s.unlisted = []hash{}
		for _, r := range p.of(s.ID) {
			if r.name != 0 && !r.is(listed) {
				s.unlisted = append(s.unlisted, r.path, r.identifier)
			}
		}
		slices.Sort(s.unlisted)
	}
	_, samePath := slices.BinarySearch(s.unlisted, pathHash(&o.Entry))
	_, sameIdentifier := slices.BinarySearch(s.unlisted, textHash(o.Identifier))
	return samePath || sameIdentifier && o.Identifier != ""
}

func (p *Plan) matchMoves() {
	for _, s := range p.sources {
		p.matchMovesBy(s, true, pathAndIdentifier)
		p.matchMovesBy(s, false, func(path, _ hash) hash { return path })
		p.matchMovesBy(s, false, func(_, identifier hash) hash { return identifier })
	}
}

// matchMovesBy pairs the records that have one trait in common. If the trait is
// conclusive, that holds even where the listing failed.
func (p *Plan) matchMovesBy(s *Source, conclusive bool, trait func(path, identifier hash) hash) {
	type pair struct {
		arrived, other state.ID
		records        int32
	}
	arrivals := func(yield func(state.ID, hash) bool) {
		for _, w := range p.stillWaiting() {
			if p.index.Source(w.id) == s.ID && p.rows.At(w.id).name == 0 && !yield(w.id, trait(w.path, w.identifier)) {
				return
			}
		}
	}
	pairs := map[hash]pair{}
	for id, trait := range arrivals {
		pairs[trait] = pair{arrived: id, records: pairs[trait].records + 1}
	}
	if delete(pairs, 0); len(pairs) == 0 {
		return
	}
	for id, r := range p.of(s.ID) {
		if found, ok := pairs[trait(r.path, r.identifier)]; ok && r.name != 0 {
			pairs[trait(r.path, r.identifier)] = pair{found.arrived, id, found.records + 1}
		}
	}
	for id, trait := range arrivals {
		found := pairs[trait]
		if found.records != 2 || found.other == 0 || p.rows.At(found.other).is(listed) {
			continue
		}
		switch old := p.folder.Entry(found.other); {
		case old == nil || !p.hasLeft(s, found.other, old):
		case s.isComplete() || s.reach == WithGaps && s.groups[old.Group] || conclusive:
			p.inherit(s, id, old, !s.HasNamer)
			p.forget(s, found.other)
		case old.Unique.IsZero() || old.Unique != p.folder.Waiting(id).Unique: // else it is dropped as a duplicate
			// Writing it would double the record if it has moved, and replacing the
			// other would lose that one if not.
			p.rows.At(id).flags &^= waiting
			p.folder.Do(Action{Verb: Postpone, ID: id, By: s, Reason: "it may be " + old.Name + " at a new place, which only a complete listing can show"})
		}
	}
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
