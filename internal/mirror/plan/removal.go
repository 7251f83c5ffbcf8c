package plan

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/harvest/harvest/internal/mirror/state"
)

// When is a file removed?
//
// With pruning on, after a complete listing, and unless [Guard] refuses, a source
// gives up the file of a record that:
//
//   - has left it, did not answer when asked, and is not held after a sudden loss;
//   - a modifier drops;
//   - is outside its filters, if Excluded is set.
//
// The file is removed when no other source needs it. Without pruning, a file goes
// only when its source is forgotten, or another file has taken its place: after a
// rename, when two sources' copies have become the same, or when a duplicate is
// replaced by the record that won.

// Pruning says what a source removes.
type Pruning struct {
	// Prune removes the files of records that have left or are dropped, and
	// Excluded those outside the filters too.
	Prune, Excluded bool
	// Force overrides the guard and the delay, and does not ask the source.
	Force bool
	// Delay is how long the records of a sudden loss are held.
	Delay time.Duration
}

const (
	// ordinaryLoss is the most records that may be missing without being held.
	ordinaryLoss = 5
	// smallCollection is the largest that may lose more than half at once.
	smallCollection = 10
)

// Guard returns why removing lost of the had records looks more like a fault
// than a withdrawal, or nil. listed is how many records there are now.
func Guard(listed, lost, had int) error {
	const remedy = "; if that is right, run once with --force-prune"
	switch {
	case listed == 0:
		return errors.New("nothing was removed, because the listing is empty" + remedy)
	case had > smallCollection && 2*lost > had:
		return fmt.Errorf("nothing was removed, because %d of %d records would go, which is more than half"+remedy, lost, had)
	}
	return nil
}

// losses is what a run has found out about a source's files as a whole.
type losses struct {
	had          int
	newlyMissing int
	refusal      error
}

// isFilteredOut reports whether this run saw the filters keep a record or its group out.
func (p *Plan) isFilteredOut(s *Source, id state.ID, e *state.Entry) bool {
	read, known := s.groups[e.Group]
	return p.rows.At(id).is(filteredOut) || known && !read
}

// hasLeft reports whether an unlisted record is withdrawn, and not just outside the
// filters. If those have changed since it was listed, it may lie below a group that
// they hide, so its own group must have been read.
func (p *Plan) hasLeft(s *Source, id state.ID, e *state.Entry) bool {
	return !p.isFilteredOut(s, id, e) &&
		(e.ListedUnder == s.Filter || e.ExcludedUnder != s.Filter && (s.groups[e.Group] || !s.hidesGroups))
}

// findLosses marks the records that have left a source.
func (p *Plan) findLosses(s *Source) {
	for id, r := range p.of(s.ID) {
		if !s.isComplete() || r.is(listed|spared) {
			continue
		}
		if e := p.folder.Entry(id); !e.HasFile() {
			p.forget(s, id)
		} else if p.hasLeft(s, id, e) {
			r.flags |= left
		} else {
			p.note(s, id, e, func(e *state.Entry) { e.Absence = state.Absence{ExcludedUnder: s.Filter, Released: e.Released} })
		}
	}
}

func (r *row) hasDroppedFile() bool {
	return r.name != 0 && r.flags&(listed|dropped|failed|waiting) == listed|dropped
}

// isListedByOthers reports whether another source is known to list a record still.
func (p *Plan) isListedByOthers(id state.ID) bool {
	return slices.ContainsFunc(p.sharers(id), func(other state.ID) bool { return p.isPresent(other) && !p.rows.At(other).is(dropped) })
}

// guard applies [Guard] to what a source would remove. Held records count as
// lost, and files outside the filters on neither side.
func (p *Plan) guard(s *Source) error {
	var kept, lost, excluded int
	for id, r := range p.of(s.ID) {
		switch {
		case r.name == 0 || r.is(added):
		case r.is(spared), r.is(listed) && !r.hasDroppedFile():
			kept++
		case p.isListedByOthers(id):
		case r.is(left | listed):
			lost++
		case s.Excluded:
			excluded++
		}
	}
	if s.losses.had = kept + lost; s.Force || lost+excluded == 0 {
		return nil
	}
	return Guard(s.listed, lost, kept+lost)
}

// Missing returns the records that the source should be asked about before
// [Plan.Finish] removes or holds them.
func (p *Plan) Missing(s *Source) (ids []state.ID) {
	if !s.Prune || !s.isComplete() || s.Force || p.guard(s) != nil {
		return nil
	}
	for id, r := range p.of(s.ID) {
		if r.is(left) && r.name != 0 && !r.is(released) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Spare keeps a missing record that the source did not say is gone.
func (p *Plan) Spare(id state.ID) { p.rows.At(id).flags = p.rows.At(id).flags&^left | spared }

func (p *Plan) prune(s *Source) {
	if !s.isComplete() {
		return
	}
	if s.Prune {
		s.losses.refusal = p.guard(s)
	}
	prunes, missing := s.Prune && s.losses.refusal == nil, 0
	for _, r := range p.of(s.ID) {
		if r.is(left) && !r.is(released) {
			missing++
		}
	}
	for id, r := range p.of(s.ID) {
		if r.is(listed) && !r.hasDroppedFile() {
			continue
		}
		switch e := p.folder.Entry(id); {
		case e == nil:
		case !e.HasFile():
			p.forget(s, id)
		case r.is(spared):
			p.note(s, id, e, func(e *state.Entry) { e.Absence = state.Absence{} })
		case r.is(left):
			p.pruneMissing(s, id, e, missing > ordinaryLoss, prunes)
		case prunes && r.is(listed):
			p.giveUp(s, id, e, "a modifier drops it")
		case prunes && s.Excluded:
			p.giveUp(s, id, e, "it is outside the filters")
		}
	}
}

// pruneMissing counts the days that a record is missing, whether or not the run
// prunes. One that was part of a sudden loss stays held when others return.
func (p *Plan) pruneMissing(s *Source, id state.ID, before *state.Entry, sudden, prunes bool) {
	after := before.Clone()
	if after.MissingSince == 0 {
		after.MissingSince = p.now.UnixMicro()
		s.losses.newlyMissing++
	}
	after.Held = before.Held || sudden && !before.Released
	switch {
	case prunes && !p.now.Before(s.RemovalTime(after)):
		p.giveUp(s, id, before, "it has left the source")
	case prunes && !before.Held:
		p.do(Action{Verb: Hold, ID: id, By: s, Before: before, After: after, Reason: "it went missing with many others"})
	default:
		p.note(s, id, before, func(e *state.Entry) { e.Absence = after.Absence })
	}
}

// RemovalTime returns from when a missing record may be removed.
func (s *Source) RemovalTime(e *state.Entry) time.Time {
	if !e.Held || e.Released || s.Force || s.Delay <= 0 {
		return time.Time{}
	}
	return time.UnixMicro(e.MissingSince).Add(s.Delay).UTC()
}

// giveUp ends a source's need of a file.
func (p *Plan) giveUp(s *Source, id state.ID, e *state.Entry, reason string) {
	p.forgetLapsedSharers(s, id)
	switch {
	case p.rows.At(id).is(listed): // remembered, so that it is not fetched again only to be dropped
		p.do(Action{Verb: Remove, ID: id, By: s, Before: e, After: withoutFile(e), Reason: reason})
	case len(p.sharers(id)) > 0: // remembered, in case the other source never runs again
		p.note(s, id, e, func(e *state.Entry) { e.Released = true })
	default:
		p.do(Action{Verb: Remove, ID: id, By: s, Before: e, Reason: reason})
	}
}

// Forget gives up every file of a source that is not running, and returns how
// many stay for other sources.
func (p *Plan) Forget(s *Source) (forOthers int) {
	for id := range p.of(s.ID) {
		p.forgetLapsedSharers(s, id)
		if len(p.sharers(id)) > 0 {
			forOthers++
		}
		if e := p.folder.Entry(id); e != nil {
			p.do(Action{Verb: Remove, ID: id, By: s, Before: e, Reason: "its source was forgotten"})
		}
	}
	return forOthers
}

// Kept counts the files that stay although their record is not listed, or is dropped.
type Kept struct {
	Withdrawn, Dropped, Excluded int
	// ForOthers stay because another source needs them.
	ForOthers int
	// Held counts the records of a sudden loss, by when they may be removed.
	Held map[time.Time]int
	// SuddenLoss is how many went missing in this run, if some are held and they
	// are over a tenth of the source.
	SuddenLoss int
	// Refusal says why nothing was removed, if something was to be.
	Refusal error
}

// Kept sums up what a run has left standing. Call it after [Plan.Finish].
func (p *Plan) Kept(s *Source) Kept {
	kept := Kept{Held: map[time.Time]int{}, Refusal: s.losses.refusal}
	for id, r := range p.of(s.ID) {
		switch {
		case r.name == 0 || r.is(spared):
		case !s.isComplete(): // what earlier runs have held stays so
			if !s.Prune || !r.is(absent) {
				continue
			}
			if e := p.folder.Entry(id); e != nil && !s.RemovalTime(e).IsZero() {
				kept.Held[s.RemovalTime(e)]++
			}
		case r.hasDroppedFile():
			kept.Dropped++
		case r.is(listed):
		case r.is(released) || p.isListedByOthers(id):
			kept.ForOthers++
		case !r.is(left):
			kept.Excluded++
		default:
			if e := p.folder.Entry(id); e != nil && s.Prune && kept.Refusal == nil && p.now.Before(s.RemovalTime(e)) {
				kept.Held[s.RemovalTime(e)]++
			} else {
				kept.Withdrawn++
			}
		}
	}
	if len(kept.Held) > 0 && 10*s.losses.newlyMissing > s.losses.had {
		kept.SuddenLoss = s.losses.newlyMissing
	}
	return kept
}
