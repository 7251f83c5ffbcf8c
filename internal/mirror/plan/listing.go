package plan

import (
	"slices"
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/state"
)

// Source is one source's part in a run.
type Source struct {
	ID digest.Sum
	// Filter identifies the filters. Chain identifies the namer and modifiers,
	// and is zero if they are unknown.
	Filter, Chain digest.Sum
	// HasNamer is set unless the records get the collector's default names.
	HasNamer bool
	MaxAge   time.Duration
	Pruning

	listed         int
	reach          Reach
	groups         map[digest.Sum]bool // those read, or if false hidden by the filters
	hidesGroups    bool
	rechecks       rechecks
	unlisted       []hash   // see isUnlisted
	failedArrivals []waiter // the records without a file that could not be had
	losses         losses
	duplicate      state.Drop // what to record for a record that is displaced
}

// Begin adds a source to the run. Earlier ones take precedence. Add all of them
// before any lists.
func (p *Plan) Begin(s *Source) {
	s.groups, s.rechecks = map[digest.Sum]bool{}, p.spreadRechecks(s)
	s.duplicate = state.Drop{Step: UnknownStep, Reason: DuplicateReason}
	p.sources = append(p.sources, s)
}

// rank is the place in this run of a record's source, or -1 if it is not running.
func (p *Plan) rank(id state.ID) int {
	source := p.index.Source(id)
	return slices.IndexFunc(p.sources, func(s *Source) bool { return s.ID == source })
}

// Listed is a record that a listing has given.
type Listed struct {
	ID state.ID
	// Entry is what the folder knows of it, or nil.
	Entry *state.Entry
	// Current is set if Entry was made from the same listing entry by the same
	// chain, and is not due for a recheck.
	Current bool
}

// List notes that a source lists a record, which protects its file. seen has
// what the listing tells of it. The result is false if it was listed before.
func (p *Plan) List(s *Source, seen *state.Entry) (Listed, bool) {
	id := p.index.Add(s.ID, seen.Key)
	r := p.rows.At(id)
	if r.is(listed) {
		return Listed{}, false
	}
	r.flags |= listed
	s.listed++

	e := p.folder.Entry(id)
	if e == nil {
		e = p.join(s, id, seen)
	}
	if e != nil {
		e = p.note(s, id, e, func(e *state.Entry) {
			e.Server, e.Group, e.ListedUnder, e.Absence = seen.Server, seen.Group, s.Filter, state.Absence{}
			if pathHash(e) != pathHash(seen) {
				e.Path = seen.Path
			}
		})
	}
	r.path, r.flags = pathHash(seen), r.flags|when(!e.HasFile(), added)
	p.forgetLapsedSharers(s, id)
	return Listed{id, e, e != nil && sameInputs(e, seen) && !s.rechecks.due(id, e.Checked)}, true
}

func sameInputs(a, b *state.Entry) bool {
	return !a.Chain.IsZero() && a.Chain == b.Chain && a.Listing == b.Listing
}

// HasFile reports whether the source has a file for the record with that key.
func (p *Plan) HasFile(s *Source, key digest.Sum) bool {
	id := p.index.Find(s.ID, key)
	return id != 0 && p.rows.At(id).name != 0
}

// FilteredOut notes that the source has a record that the filters keep out.
func (p *Plan) FilteredOut(s *Source, key digest.Sum) {
	if id := p.index.Find(s.ID, key); id != 0 {
		p.rows.At(id).flags |= filteredOut
	}
}

// SawGroup notes that a part of the source was read, or that the filters hide it.
func (s *Source) SawGroup(group digest.Sum, read bool) {
	s.hidesGroups, s.groups[group] = s.hidesGroups || !read, s.groups[group] || read
}

// Reach says how far a listing got.
type Reach uint8

// The reaches.
const (
	CutShort Reach = iota
	WithGaps       // it came to its end, but some parts failed
	Complete
)

// EndListing notes how far the listing got.
func (s *Source) EndListing(reach Reach) { s.reach = reach }

func (s *Source) isComplete() bool { return s.reach == Complete }

// Asked notes when a record was asked for without a new version coming of it.
func (p *Plan) Asked(s *Source, id state.ID, at time.Time) {
	before, after := p.folder.Entry(id), &state.Entry{Source: s.ID, Key: p.index.Key(id)}
	if before != nil {
		after = before.Clone()
	}
	after.Asked = at.UnixMicro()
	p.do(Action{Verb: Note, ID: id, By: s, Before: before, After: after})
}

// Failed notes that a listed record could not be had. Its file stays, and the
// next run fetches it whatever the listing says.
func (p *Plan) Failed(s *Source, id state.ID) {
	r := p.rows.At(id)
	if r.flags |= failed; r.name == 0 {
		s.failedArrivals = append(s.failedArrivals, waiter{id: id, path: r.path})
	}
	p.Owe(s, id)
}

// Owe makes the next run fetch a record, in case this one does not get to it.
func (p *Plan) Owe(s *Source, id state.ID) {
	if e := p.folder.Entry(id); e != nil {
		p.note(s, id, e, func(e *state.Entry) { e.Listing = digest.Sum{} })
	}
}
