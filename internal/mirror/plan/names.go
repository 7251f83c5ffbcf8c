package plan

import (
	"encoding/binary"
	"strconv"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/filename"
	"github.com/harvest/harvest/internal/mirror/state"
)

// Which file does a record get?
//
//  1. The one it has, for as long as its namer gives the same name.
//  2. Else that of a record it has moved from (moves.go), or that another source
//     has made the same (sharing.go), or another tool's file of the same record.
//  3. Else the name it wants, if that is free and no other record wants it.
//  4. Else that name with a suffix. Records that come to want one name in the
//     same run all get a suffix, so that it does not matter which came first.

// isUncontested reports whether, so far, nothing stands between a record and the name it wants.
func (p *Plan) isUncontested(id state.ID, o *Offer) bool {
	name := nameHash(o.Name)
	if user, known := p.names[name]; known {
		return user == id // its own name in other letter case
	}
	return !o.NameTaken && !p.wantedNames[name]
}

// isFree reports whether a record can take a name, which may be its own if it owns its file.
func (p *Plan) isFree(id state.ID, name string, ownsFile bool) bool {
	if user, known := p.names[nameHash(name)]; known {
		return user == 0 || ownsFile && p.rows.At(id).name == nameHash(name)
	}
	return !p.folder.Exists(name)
}

// contestedNames returns the names that different records have come to want in this run.
func (p *Plan) contestedNames() map[hash]bool {
	wantedBy, contested := map[hash]digest.Sum{}, map[hash]bool{}
	want := func(name hash, e *state.Entry) {
		if other, wanted := wantedBy[name]; wanted && other != variant(e) {
			contested[name] = true
		}
		wantedBy[name] = variant(e)
	}
	for _, w := range p.stillWaiting() {
		if p.rows.At(w.id).name == w.name {
			continue
		}
		o := p.folder.Waiting(w.id)
		if e := p.folder.Entry(w.id); e.HasFile() && e.WantedName() == o.Name {
			continue
		}
		want(w.name, &o.Entry)
		// A file taken over for its identifier could as well be this record's.
		user := p.names[w.name]
		if r := p.rows.At(user); r.is(newName) || r.is(adopted) && r.identifier == w.identifier {
			if e := p.folder.Entry(user); e != nil {
				r.flags |= newName
				want(w.name, e)
			}
		}
	}
	return contested
}

// yieldContestedNames gives a suffix to the records that took a contested name
// before the others came.
func (p *Plan) yieldContestedNames(contested map[hash]bool) {
	for _, w := range p.waiters {
		id := p.names[w.name]
		if r := p.rows.At(id); !contested[w.name] || !r.is(newName) || r.is(waiting) {
			continue
		}
		if before := p.folder.Entry(id); before.HasFile() {
			p.rows.At(id).flags &^= newName
			after := before.Clone()
			after.SetName(p.suffixedName(id, before), before.WantedName())
			p.do(Action{Verb: Rename, ID: id, By: p.sources[p.rank(id)], Before: before, After: after, Reason: "another record wants the name too"})
		}
	}
}

// suffixedName returns the first of a record's suffixed names that is free.
func (p *Plan) suffixedName(id state.ID, e *state.Entry) string {
	n := 0
	if p.hasOtherForms(id, e) { // they would race for the first
		n = 1
	}
	for !p.isFree(id, withSuffix(e, n), false) {
		n++
	}
	return withSuffix(e, n)
}

// withSuffix returns the nth name that a record may get in place of the one it
// wants. The first depends on the record alone, and the rest on its source too.
func withSuffix(e *state.Entry, n int) string {
	record := string(binary.LittleEndian.AppendUint32(e.Key[:], e.Server))
	if n == 0 {
		return filename.Suffixed(e.WantedName(), digest.Strings(record).String()[:8])
	}
	return filename.Suffixed(e.WantedName(), digest.Strings(record, string(e.Source[:]), strconv.Itoa(n)).String()[:16])
}

// LikelyNames returns where to look for a record's file when no entry names it,
// because another tool wrote it or the state was lost. A suffix says most surely
// whose a file is, so those come first.
func LikelyNames(o *Offer) []string {
	return []string{withSuffix(&o.Entry, 1), withSuffix(&o.Entry, 0), o.Name}
}

// Identity is what tells which record a file holds.
type Identity struct{ Identifier, Title string }

// IsVersionOf reports whether a file holds some version of a record, which had
// the identifier original before any modifier ran.
func (file Identity) IsVersionOf(record Identity, original string) bool {
	if file.Identifier != "" {
		return file.Identifier == record.Identifier || file.Identifier == original
	}
	return original == "" && (file.Title == "" || file.Title == record.Title)
}

// Adopt makes a file that no source has the file of a record that has none, and
// returns its entry. If another record was quicker, that is before.
func (p *Plan) Adopt(s *Source, id state.ID, before *state.Entry, o *Offer, file state.File) *state.Entry {
	if _, known := p.names[nameHash(file.Name)]; known {
		return before
	}
	after := o.Clone()
	after.File, after.Listing, after.Unique = file, digest.Sum{}, digest.Sum{}
	after.SetName(file.Name, o.Name)
	p.rows.At(id).flags |= adopted
	p.do(Action{Verb: Note, ID: id, By: s, Before: before, After: after})
	return after
}
