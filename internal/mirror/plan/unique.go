package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/harvest/harvest/internal/mirror/state"
)

// Of the records in a folder that ask for one unique value, such as an
// identifier, one is kept and the others are dropped. compareContenders says which.

func (p *Plan) compareContenders(a, b state.ID) int {
	return cmp.Or(
		prefer(p.isPresent(a), p.isPresent(b)),
		cmp.Compare(p.rank(a), p.rank(b)), // a source that is not running comes first, as it cannot speak for itself
		prefer(p.isEstablished(a), p.isEstablished(b)),
		p.compareRecords(a, b),
	)
}

func prefer(a, b bool) int { return cmp.Compare(when(b, 1), when(a, 1)) }

// isPresent reports whether a record's source may still offer it.
func (p *Plan) isPresent(id state.ID) bool {
	r, rank := p.rows.At(id), p.rank(id)
	switch {
	case r.is(listed):
		return true
	case r.is(absent) || !p.hasSay(id):
		return false
	case rank >= 0 && p.sources[rank].reach == WithGaps: // some listings always have one
		return r.checked == 0 || p.now.Sub(time.UnixMicro(r.checked)) <= p.sources[rank].MaxAge+idleAfter
	}
	return rank < 0 || !p.sources[rank].isComplete()
}

// isEstablished reports whether a record's file was there before this run.
func (p *Plan) isEstablished(id state.ID) bool {
	r := p.rows.At(id)
	return r.name != 0 && !r.is(dropped) && (!r.is(added) || r.is(adopted))
}

// contestsUnique reports whether an offer asks for a value that it cannot have
// at once. A new record can if it is the first, as its file can be taken back.
func (p *Plan) contestsUnique(r *row, o *Offer) bool {
	value := o.Unique.Short()
	return value != 0 && value != r.unique && (r.name != 0 || p.uniques[value] > 0)
}

// cannotWin reports whether a better new record already waits for the same
// value, so that thousands of duplicates need not all wait.
func (p *Plan) cannotWin(id state.ID, o *Offer) bool {
	value := o.Unique.Short()
	if value == 0 || p.uniques[value] == 0 {
		return false
	}
	if best := p.nextInLine[value]; best != 0 && p.compareRecords(best, id) < 0 {
		return true
	}
	p.nextInLine[value] = id
	return false
}

// contenders returns the records that have or ask for each of the given values,
// and for any that two files have.
func (p *Plan) contenders(values map[hash][]state.ID) map[hash][]state.ID {
	for _, w := range p.stillWaiting() {
		if w.unique != 0 {
			values[w.unique] = append(values[w.unique], w.id)
		}
	}
	for id := range p.index.All {
		r := p.rows.At(id)
		if r.unique != 0 && !r.is(waiting) && (values[r.unique] != nil || int(p.uniques[r.unique]) > 1+len(p.sharers(id))) {
			values[r.unique] = append(values[r.unique], id)
		}
	}
	return values
}

// Reprieved returns those of the duplicates, each given with its entry, that
// would now be kept, because the record they lost to has gone or ranks lower.
// Call it when the listings have ended, and fetch them before [Plan.Resolve].
func (p *Plan) Reprieved(duplicates []Listed) map[state.ID]bool {
	values, winners := map[hash][]state.ID{}, map[state.ID]bool{}
	for _, d := range duplicates {
		values[d.Entry.Unique.Short()] = append(values[d.Entry.Unique.Short()], d.ID)
	}
	if len(duplicates) > 0 {
		for _, ids := range p.contenders(values) {
			winners[slices.MinFunc(ids, p.compareContenders)] = true
		}
	}
	return winners
}

func (p *Plan) dropDuplicates() {
	for _, ids := range p.contenders(map[hash][]state.ID{}) {
		slices.SortFunc(ids, p.compareContenders)
		if winner := ids[0]; p.isPresent(winner) {
			for _, loser := range ids[1:] {
				p.dropDuplicate(winner, loser)
			}
		}
	}
}

func (p *Plan) dropDuplicate(winner, loser state.ID) {
	w, l := p.rows.At(winner), p.rows.At(loser)
	before, theirs, made := p.folder.Entry(loser), p.latest(winner), p.latest(loser)
	shared := l.name != 0 && l.name == w.name
	if theirs == nil || made == nil || shared && (alike(made, theirs) || variant(made) == variant(theirs)) {
		return
	}
	rank := p.rank(loser)
	if rank < 0 { // the report has to go somewhere
		rank = max(p.rank(winner), 0)
	}
	s := p.sources[rank]
	a := Action{Verb: Displace, ID: loser, By: s, Before: before, After: made.Clone(), Reason: DuplicateReason}
	if a.After.Dropped = new(s.duplicate); l.is(waiting) {
		a = dropping(s, loser, before, p.folder.Waiting(loser))
	}
	l.flags &^= waiting

	switch isNew := l.is(added) && !l.is(adopted); {
	case isNew, shared:
		a.After = withoutFile(a.After)
	case w.name == 0 && before.HasFile() && !l.is(dropped):
		// The winner replaces it, so that the folder never has the value twice.
		p.inherit(p.sources[p.rank(winner)], winner, before, !p.isPresent(loser) && !p.sources[p.rank(winner)].HasNamer)
		a.After = withoutFile(a.After)
	}
	p.do(a)
}

const (
	// DuplicateReason is why a record that lost a unique value is dropped.
	DuplicateReason = "another record has the same identifier"
	// UnknownStep stands for the step that asked for the value, if no record was fetched to tell.
	UnknownStep = -1
)
