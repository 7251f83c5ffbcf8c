package plan

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/state"
)

// Sources that make the same content of one record, and want the same name for
// it, share a file: the entry of each names it. The file goes with the last of
// them. When they come to differ, the one that differs gets a file of its own.

// idleAfter is how long a source that has stopped running keeps its say in
// shared files and unique values.
const idleAfter = 7 * 24 * time.Hour

// hasSay reports whether a record's source still needs its file.
func (p *Plan) hasSay(id state.ID) bool {
	last, known := p.lastRun[p.index.Source(id)]
	if !known {
		last = time.UnixMicro(p.rows.At(id).checked)
	}
	return !p.rows.At(id).is(released) && (p.rank(id) >= 0 || p.now.Sub(last) <= idleAfter)
}

// sharers returns the other records that have the file of id.
func (p *Plan) sharers(id state.ID) (others []state.ID) {
	for other := p.names[p.rows.At(id).name]; other != 0; other = p.rows.At(other).nextSharer {
		if other != id {
			others = append(others, other)
		}
	}
	return others
}

// forgetLapsedSharers ends the other entries of a file that have no more use for
// it. One of the same source is the record's own, from before it moved.
func (p *Plan) forgetLapsedSharers(s *Source, id state.ID) {
	for _, other := range p.sharers(id) {
		if !p.hasSay(other) || p.index.Source(other) == s.ID && !p.rows.At(other).is(listed) {
			p.forget(s, other)
		}
	}
}

// alike reports whether two entries are of one record, made in one way, so that
// their sources can be expected to agree.
func alike(a, b *state.Entry) bool {
	// The query may name whichever catalog lists the record.
	urlA, _, _ := strings.Cut(a.URL, "?")
	urlB, _, _ := strings.Cut(b.URL, "?")
	return a.Key == b.Key && a.Server == b.Server && urlA != "" && urlA == urlB &&
		!a.Chain.IsZero() && a.Chain == b.Chain &&
		(a.Labels == b.Labels || a.Labels.IsZero() || b.Labels.IsZero()) // format 1 has none
}

// variant is the same for two entries exactly if they can share a file.
func variant(e *state.Entry) digest.Sum {
	return digest.Strings(withSuffix(e, 0), string(e.Key[:]), string(e.Fingerprint[:]))
}

// latest returns what a source has last made of a record, or nil.
func (p *Plan) latest(id state.ID) *state.Entry {
	if p.rows.At(id).is(waiting) {
		return &p.folder.Waiting(id).Entry
	}
	return p.folder.Entry(id)
}

// join gives a record that is new to a source the file that another source has
// of it, and returns its entry. So a renamed source need fetch nothing again.
func (p *Plan) join(s *Source, id state.ID, seen *state.Entry) *state.Entry {
	for other := range p.index.SameKey(id) {
		if p.rows.At(other).is(fetched | dropped) { // its file may be changing
			continue
		}
		if e := p.folder.Entry(other); e.HasFile() && alike(e, seen) {
			e.Source = s.ID
			p.do(Action{Verb: Note, ID: id, By: s, After: e})
			return e
		}
	}
	return nil
}

// concernsOtherSources reports whether an offer would change a shared file, or
// might agree with another source's.
func (p *Plan) concernsOtherSources(id state.ID, before *state.Entry, o *Offer) bool {
	unchanged := before.HasFile() && before.Fingerprint == o.Fingerprint && before.WantedName() == o.Name
	if len(p.sharers(id)) > 0 && (!unchanged || !p.folder.Intact(before.File)) {
		return true
	}
	for other := range p.index.SameKey(id) {
		e := p.folder.Entry(other)
		if e.HasFile() && e.WantedName() == o.Name && (!unchanged || e.Name != before.Name && variant(e) == variant(before)) {
			return true
		}
	}
	return false
}

// agreeing ranges over the records of other sources whose file is just what made needs.
func (p *Plan) agreeing(id state.ID, made *state.Entry) iter.Seq2[state.ID, *state.Entry] {
	return func(yield func(state.ID, *state.Entry) bool) {
		for other := range p.index.SameKey(id) {
			e := p.folder.Entry(other)
			if e.HasFile() && variant(e) == variant(made) && variant(p.latest(other)) == variant(made) && !yield(other, e) {
				return
			}
		}
	}
}

// agreeingFile returns the entry of an agreeing record whose file is whole, or
// nil. One without a suffix is preferred.
func (p *Plan) agreeingFile(id state.ID, made *state.Entry) (best *state.Entry) {
	for other, e := range p.agreeing(id, made) {
		if (best == nil || e.Wanted == "") && (p.rows.At(other).is(written) || p.folder.Intact(e.File)) {
			best = e
		}
	}
	return best
}

// mergeCopies gives the file of id to the other sources that have a copy of it.
func (p *Plan) mergeCopies(s *Source, id state.ID) {
	if ours := p.folder.Entry(id); ours.HasFile() {
		for other, e := range p.agreeing(id, ours) {
			if e.Name != ours.Name {
				p.share(Remove, s, other, e, e, ours)
			}
		}
	}
}

// hasOtherForms reports whether another source makes something else of a record.
func (p *Plan) hasOtherForms(id state.ID, made *state.Entry) bool {
	for other := range p.index.SameKey(id) {
		if e := p.latest(other); e.HasFile() && e.Server == made.Server && e.Fingerprint != made.Fingerprint {
			return true
		}
	}
	return false
}

// share gives a record the file of theirs. One that it had goes.
func (p *Plan) share(verb Verb, s *Source, id state.ID, before, made, theirs *state.Entry) {
	after := made.Clone()
	after.File, after.Wanted = theirs.File, theirs.Wanted
	p.do(Action{Verb: verb, ID: id, By: s, Before: before, After: after, Reason: "another source has the same record"})
}

// mayChangeFor reports whether an offer may change a file that others have too.
func (p *Plan) mayChangeFor(sharers []state.ID, id state.ID, before *state.Entry, o *Offer) bool {
	if before.Fingerprint == o.Fingerprint && before.WantedName() == o.Name {
		return true // it is at most restored
	}
	return !slices.ContainsFunc(sharers, func(other state.ID) (objects bool) {
		r, e := p.rows.At(other), p.latest(other)
		switch {
		case e == nil || !p.hasSay(other):
			return false
		case r.is(fetched):
			return variant(e) != variant(&o.Entry)
		case r.is(listed) && !e.Listing.IsZero():
			return !alike(e, &o.Entry) || e.Listing != o.Listing
		case p.rows.At(id).is(moved) && !r.is(listed):
			return false
		}
		// Sources that run in turn follow a move, and get new modifiers, in turn. The
		// first to do so changes the file, instead of writing a second copy.
		return !alike(e, &o.Entry) && (p.rank(other) >= 0 || !alike(e, before))
	})
}

// takeAlong tells the other sources of a file what has become of it. If it is no
// longer what they made, they will fetch the record to see whether they agree.
func (p *Plan) takeAlong(s *Source, sharers []state.ID, now *state.Entry) {
	for _, other := range sharers {
		if e := p.folder.Entry(other); e != nil {
			p.note(s, other, e, func(e *state.Entry) {
				if e.Fingerprint != now.Fingerprint || e.WantedName() != now.WantedName() {
					e.Listing = digest.Sum{}
				}
				e.File, e.Wanted = now.File, now.Wanted
			})
		}
	}
}

// Replace makes the files of a source that is not running those of s. Where both
// have one for a record, one is removed. Call it before any source lists.
func (p *Plan) Replace(s *Source, former digest.Sum) {
	var own map[hash]state.ID
	for id, r := range p.of(former) {
		if own == nil {
			own = p.byPathAndIdentifier(s.ID)
		}
		theirs := p.folder.Entry(id)
		if !theirs.HasFile() {
			p.forget(s, id)
			continue
		}
		heir := p.index.Add(s.ID, theirs.Key)
		if p.rows.At(heir).name == 0 {
			heir = cmp.Or(own[pathAndIdentifier(r.path, r.identifier)], heir)
		}
		const reason = "this source has the same record"
		before := p.folder.Entry(heir)
		if before.HasFile() && before.Wanted != theirs.Name && p.folder.Intact(before.File) {
			p.do(Action{Verb: Remove, ID: id, By: s, Before: theirs, Reason: reason})
			continue
		}
		after := theirs.Clone()
		after.Source, after.Key = s.ID, p.index.Key(heir)
		p.do(Action{Verb: Remove, ID: heir, By: s, Before: before, After: after, Reason: reason})
		p.forget(s, id)
	}
}

// byPathAndIdentifier finds a source's files by what stays the same on a new
// host. A pair that several have is left out.
func (p *Plan) byPathAndIdentifier(source digest.Sum) map[hash]state.ID {
	found := map[hash]state.ID{}
	for id, r := range p.of(source) {
		if r.name == 0 {
			continue
		}
		pair := pathAndIdentifier(r.path, r.identifier)
		if _, ambiguous := found[pair]; ambiguous {
			id = 0
		}
		found[pair] = id
	}
	return found
}

// Overlaps reports whether another source seems to have some of the records of s.
func (p *Plan) Overlaps(s *Source, other digest.Sum) bool {
	own := p.byPathAndIdentifier(s.ID)
	for id, r := range p.of(other) {
		same := p.index.Find(s.ID, p.index.Key(id))
		if r.name != 0 && (own[pathAndIdentifier(r.path, r.identifier)] != 0 || p.rows.At(same).is(listed) && p.rows.At(same).path == r.path) {
			return true
		}
	}
	return false
}
