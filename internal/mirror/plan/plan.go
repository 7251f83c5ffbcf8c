// Package plan holds every rule about which file a record gets and when a file
// is removed. It takes no lock, does no I/O and reads no clock: it is told what
// the folder holds and what the listings offer, and answers with actions.
//
// A run calls [Plan.Load] for each entry and [Plan.Begin] for each source. Then,
// for each record, it calls [Plan.List] and, if the record is fetched,
// [Plan.Offer]. Most records are decided there and then. Those that another
// record may have a say in wait until all listings have ended, for
// [Plan.Resolve] and [Plan.Finish].
package plan

import (
	"cmp"
	"iter"
	"time"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/filename"
	"github.com/harvest/harvest/internal/mirror/state"
)

// Folder is what a plan decides for.
type Folder interface {
	// Entry returns a copy of a record's entry, or nil.
	Entry(state.ID) *state.Entry
	// Waiting returns the offer of a record that was told to [Wait].
	Waiting(state.ID) *Offer
	// Exists reports whether anything has the name, whoever put it there.
	Exists(name string) bool
	// Intact reports whether a file is as described.
	Intact(state.File) bool
	// Replaced reports whether someone has put another record in a file's place.
	Replaced(state.File) bool
	// Do carries out an action, which Entry shows from then on.
	Do(Action)
}

// Action is one change to a record's entry, and perhaps to its file.
type Action struct {
	Verb Verb
	ID   state.ID
	// By is the source whose run this is part of.
	By *Source
	// Before is nil for a new entry, and After for one that ends.
	Before, After *state.Entry
	// RemoveOld is set if no entry is left with Before's file, so that it goes.
	RemoveOld bool
	// Adds is set if After's file is one more in the folder.
	Adds   bool
	Reason string
}

// Verb says what an [Action] does.
type Verb string

// The verbs.
const (
	Note     Verb = "note"     // change the entry, which is no news to the user
	Write    Verb = "write"    // give After's file the offered content, unless it has that
	Wait     Verb = "wait"     // set the offer aside until the listings have ended
	Postpone Verb = "postpone" // leave the offer for a later run
	Share    Verb = "share"    // use the file that another source has
	Rename   Verb = "rename"   // rename a file that this run has added
	Drop     Verb = "drop"     // leave the offered record out
	Displace Verb = "displace" // leave out a record that was let in before a better one came
	Hold     Verb = "hold"     // keep the file of a missing record for now
	Remove   Verb = "remove"   // give up the file
)

// Plan is the decisions of one run in one folder. It is not safe for concurrent use.
type Plan struct {
	folder  Folder
	index   *state.Index
	now     time.Time
	lastRun map[digest.Sum]time.Time

	sources []*Source
	rows    state.Table[row]
	// names gives the first record of each file. Zero marks a name that this run has given up.
	names map[hash]state.ID
	// uniques counts the records that have each unique value.
	uniques map[hash]int32

	waiters     []waiter
	wantedNames map[hash]bool     // by waiters, of those that no file has
	nextInLine  map[hash]state.ID // the best new waiter for each unique value
}

// hash is short, as a million records are held in memory. Zero is none.
type hash = uint64

// row is what is held in memory of an entry. It has no pointers, so that the
// garbage collector need not scan it.
type row struct {
	name, path, identifier hash
	unique                 hash     // the value that it has, not one that it lost
	checked                int64    // zero unless the listing can vouch for it
	nextSharer             state.ID // another record with the same file
	flags                  flags
}

type flags uint32

const (
	// These mirror the entry.
	exists flags = 1 << iota
	dropped
	absent
	released
	pathless // see pathHash

	// These say what has happened in this run.
	listed
	filteredOut
	fetched
	failed
	waiting
	added   // it had no file
	moved   // it has the file of a record that left
	newName // no earlier run has promised it the name that it has
	adopted // its file was there, and nobody's
	written // its file may not be on the disk yet
	left    // a complete listing shows that it has left the source
	spared  // it is not listed, but the source seems to have it still

	mirrored = exists | dropped | absent | released | pathless
)

func (r *row) is(f flags) bool { return r.flags&f != 0 }

// New starts a plan. lastRun says when each source last ran in the folder.
func New(folder Folder, index *state.Index, now time.Time, lastRun map[digest.Sum]time.Time) *Plan {
	return &Plan{
		folder: folder, index: index, now: now, lastRun: lastRun,
		names: map[hash]state.ID{}, uniques: map[hash]int32{}, wantedNames: map[hash]bool{}, nextInLine: map[hash]state.ID{},
	}
}

// Load tells the plan of a record's entry, or with nil that it has none.
func (p *Plan) Load(id state.ID, e *state.Entry) {
	before := p.rows.At(id).name
	if p.set(id, e); p.names[before] == 0 {
		delete(p.names, before)
	}
}

func (p *Plan) set(id state.ID, e *state.Entry) {
	r := p.rows.At(id)
	if r.name != 0 {
		link := new(p.names[r.name])
		first := link
		for *link != id {
			link = &p.rows.At(*link).nextSharer
		}
		*link = r.nextSharer
		p.names[r.name] = *first
	}
	if r.unique != 0 {
		p.uniques[r.unique]--
	}
	if *r = (row{flags: r.flags &^ mirrored}); e == nil {
		return
	}
	r.flags |= exists | when(e.Dropped != nil, dropped) | when(e.Absence != state.Absence{}, absent) | when(e.Released, released)
	if !r.is(absent) && !e.Listing.IsZero() {
		r.checked = e.Checked
	}
	if e.HasFile() {
		r.name, r.path, r.identifier = nameHash(e.Name), pathHash(e), textHash(e.Identifier)
		r.flags |= when(e.Path.IsZero(), pathless)
		r.nextSharer, p.names[r.name] = p.names[r.name], id
	}
	if e.Dropped == nil && !e.Unique.IsZero() {
		r.unique = e.Unique.Short()
		p.uniques[r.unique]++
	}
}

func when(condition bool, f flags) flags {
	if condition {
		return f
	}
	return 0
}

func nameHash(name string) hash { return filename.Key(name).Short() }

func textHash(text string) hash {
	if text == "" {
		return 0
	}
	return digest.Strings(text).Short()
}

// pathHash makes do with the name for an entry of format 1, which has no path.
// Under the default namer the two are the same.
func pathHash(e *state.Entry) hash {
	if e.Path.IsZero() {
		return textHash(e.WantedName())
	}
	return e.Path.Short()
}

// ReplacedReason is given for a file that would have been removed, had it still held its record.
const ReplacedReason = "not removed, as someone has put another record in its place"

// decide takes an action into account, and works out whether a file goes with
// it. No file is removed in any other way.
func (p *Plan) decide(a Action) Action {
	oldName := p.rows.At(a.ID).name
	p.set(a.ID, a.After)
	if !a.Before.HasFile() || a.After.HasFile() && a.After.Name == a.Before.Name {
		return a
	}
	if user := p.names[oldName]; user != 0 && user != a.ID { // the same ID: only the letter case changes
		return a
	}
	if a.RemoveOld = p.rows.At(a.ID).is(written) || !p.folder.Replaced(a.Before.File); !a.RemoveOld {
		a.Reason = ReplacedReason
		if p.names[oldName] == 0 {
			delete(p.names, oldName) // so that it is not taken for free
		}
	}
	return a
}

func (p *Plan) do(a Action) { p.folder.Do(p.decide(a)) }

// note changes an entry, if change makes any difference to it.
func (p *Plan) note(s *Source, id state.ID, before *state.Entry, change func(*state.Entry)) *state.Entry {
	after := *before
	if change(&after); after == *before {
		return before
	}
	p.do(Action{Verb: Note, ID: id, By: s, Before: before, After: after.Clone()})
	return after.Clone()
}

// forget ends an entry whose file, if it has one, another entry has too.
func (p *Plan) forget(s *Source, id state.ID) {
	if e := p.folder.Entry(id); e != nil {
		p.do(Action{Verb: Note, ID: id, By: s, Before: e})
	}
}

// of ranges over the records of a source that have an entry.
func (p *Plan) of(source digest.Sum) iter.Seq2[state.ID, *row] {
	return func(yield func(state.ID, *row) bool) {
		for id := range p.index.All {
			if r := p.rows.At(id); r.is(exists) && p.index.Source(id) == source && !yield(id, r) {
				return
			}
		}
	}
}

// compareRecords orders records in a way that does not depend on the order of
// replies: by their source's place in the run, then by key.
func (p *Plan) compareRecords(a, b state.ID) int {
	return cmp.Or(cmp.Compare(p.rank(a), p.rank(b)), p.index.Key(a).Compare(p.index.Key(b)))
}

// Owns reports whether some source has the named file.
func (p *Plan) Owns(name string) bool { return p.names[nameHash(name)] != 0 }
