package plan

import (
	"cmp"
	"slices"

	"github.com/harvest/harvest/internal/mirror/state"
)

// Offer is a fetched record, as the entry that it would have under the name it
// wants. Its file's size, time and sum are not known yet.
type Offer struct {
	state.Entry
	// WhyDropped is what to record if it is left out: by a modifier, or because
	// another record has the same unique value.
	WhyDropped state.Drop
	// NameTaken is set if the disk has something else under the name.
	NameTaken bool
}

// waiter is what is held in memory of an offer that waits.
type waiter struct {
	id                             state.ID
	name, path, identifier, unique hash
}

// Offer decides on a fetched record, whose entry is before. The caller carries
// the action out, and need not hold up other calls meanwhile.
func (p *Plan) Offer(s *Source, id state.ID, before *state.Entry, o *Offer) Action {
	r := p.rows.At(id)
	if r.flags |= fetched; !o.Unique.IsZero() {
		s.duplicate = o.WhyDropped
	}
	// A name built from a date that the server moves daily must not move with it.
	if before.HasFile() && before.Fingerprint == o.Fingerprint && before.Dropped == nil && sameInputs(before, &o.Entry) {
		o.Name = before.WantedName()
	}
	keepsName := before.HasFile() && before.WantedName() == o.Name
	switch isNew := !before.HasFile(); {
	case isNew && p.isUnlisted(s, pathHash(&o.Entry)): // if it has moved, it keeps its unique value too
		return p.wait(s, id, o)
	case isNew && p.cannotWin(id, o):
		return p.decide(dropping(s, id, before, o))
	case isNew && p.isUnlisted(s, textHash(o.Identifier)), p.contestsUnique(r, o), p.concernsOtherSources(id, before, o),
		!keepsName && !p.isUncontested(id, o):
		return p.wait(s, id, o)
	case keepsName:
		return p.decide(writing(s, id, before, o, before.Name))
	}
	a := p.decide(writing(s, id, before, o, o.Name))
	r.flags |= newName | written
	return a
}

func (p *Plan) wait(s *Source, id state.ID, o *Offer) Action {
	w := waiter{id, nameHash(o.Name), pathHash(&o.Entry), textHash(o.Identifier), o.Unique.Short()}
	if user := p.rows.At(p.names[w.name]); user.is(pathless) && !user.is(listed) {
		w.path = user.path // the name has to do for both
	}
	p.rows.At(id).flags |= waiting
	if p.waiters = append(p.waiters, w); p.names[w.name] == 0 {
		p.wantedNames[w.name] = true
	}
	return Action{Verb: Wait, ID: id, By: s}
}

func writing(s *Source, id state.ID, before *state.Entry, o *Offer, name string) Action {
	after := o.Clone()
	after.SetName(name, o.Name)
	return Action{Verb: Write, ID: id, By: s, Before: before, After: after, Adds: !before.HasFile()}
}

// Dropped decides on a record that a modifier has left out. A file that it had
// stays until it is pruned.
func (p *Plan) Dropped(s *Source, id state.ID, before *state.Entry, o *Offer) Action {
	p.rows.At(id).flags |= fetched
	return p.decide(dropping(s, id, before, o))
}

func dropping(s *Source, id state.ID, before *state.Entry, o *Offer) Action {
	after := withoutFile(&o.Entry)
	if after.Dropped = new(o.WhyDropped); before != nil {
		after.File, after.Wanted, after.URL, after.ID = before.File, before.Wanted, before.URL, before.ID
	}
	return Action{Verb: Drop, ID: id, By: s, Before: before, After: after}
}

func withoutFile(e *state.Entry) *state.Entry {
	e = e.Clone()
	e.File, e.Wanted, e.URL, e.ID = state.File{}, "", "", ""
	return e
}

// stillWaiting drops the waiters that have been dealt with, and returns the rest.
func (p *Plan) stillWaiting() []waiter {
	p.waiters = slices.DeleteFunc(p.waiters, func(w waiter) bool { return !p.rows.At(w.id).is(waiting) })
	return p.waiters
}

// Resolve decides which records have moved, which are duplicates and which have
// left their source. Call it when every listing and every fetch has ended.
func (p *Plan) Resolve() {
	slices.SortFunc(p.waiters, func(a, b waiter) int { return p.compareRecords(a.id, b.id) })
	p.matchMoves()
	for _, s := range p.sources {
		p.findLosses(s)
	}
	p.dropDuplicates()
}

// Finish removes what is to go, and then gives the waiting records their files,
// so that they can have the names that have come free.
func (p *Plan) Finish() {
	for _, s := range p.sources {
		p.prune(s)
	}
	contested := p.contestedNames()
	p.yieldContestedNames(contested)
	// Those that have a file go first, as a new record may come to share it.
	slices.SortStableFunc(p.stillWaiting(), func(a, b waiter) int {
		return cmp.Compare(min(p.rows.At(b.id).name, 1), min(p.rows.At(a.id).name, 1))
	})
	for _, w := range p.waiters {
		p.place(p.sources[p.rank(w.id)], w.id, contested[w.name])
	}
}

// place gives a waiting record its file.
func (p *Plan) place(s *Source, id state.ID, contested bool) {
	before, o := p.folder.Entry(id), p.folder.Waiting(id)
	p.rows.At(id).flags &^= waiting
	hasBestName := before.HasFile() && before.Name == o.Name
	if theirs := p.agreeingFile(id, &o.Entry); theirs != nil && (!hasBestName || theirs.Name == o.Name) {
		p.share(Share, s, id, before, &o.Entry, theirs)
	} else {
		p.write(s, id, before, o, contested)
	}
	p.mergeCopies(s, id)
}

func (p *Plan) write(s *Source, id state.ID, before *state.Entry, o *Offer, contested bool) {
	sharers := p.sharers(id)
	ownsFile := before.HasFile() && p.mayChangeFor(sharers, id, before, o)
	name := o.Name
	if ownsFile && before.WantedName() == o.Name {
		name = before.Name
	} else if contested || !p.isFree(id, name, ownsFile) {
		name = p.suffixedName(id, &o.Entry)
	}
	a := writing(s, id, before, o, name)
	a.Adds = !ownsFile
	p.do(a)
	p.rows.At(id).flags |= written
	if after := p.folder.Entry(id); ownsFile && after.HasFile() { // as it was, if the write failed
		p.takeAlong(s, sharers, after)
	}
}
