package folder

import (
	"encoding/binary"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/filename"
	"github.com/harvest/harvest/internal/mirror/journal"
)

// slot is what stays in memory of an entry. It has no pointers, so a million
// cost the collector nothing to scan.
type slot struct {
	at          journal.Position // zero Size: no entry yet, or deleted
	source, key digest.Sum
	name        digest.Sum // filename.Key of its file, or zero
	claim       digest.Sum // the one it holds, or zero
	identifier  uint64     // a hash, or zero
	server      uint32     // as in Entry
	sameKey     slotID     // the next slot with this key, of another source
	marks       marks
}

// slotID counts from one, so that zero is "none".
type slotID int32

// marks are what happened to a slot since the folder was opened.
type marks uint8

const (
	listed marks = 1 << iota
	excluded
	failed
	newlyNamed // no earlier run has promised the record this name
	added      // it had no file before
	adopted    // its file was there, and nobody's
	// These two mirror the entry.
	dropped
	sharing
)

// index finds entries by key, name and claim. Folder.mu guards it.
type index struct {
	// Pages of slots, because doubling one slice of a million would double the peak.
	pages  []*[pageSize]slot
	count  slotID
	byKey  map[digest.Sum]slotID
	names  map[digest.Sum]slotID // includes names being taken or given up
	claims map[sourceClaim]slotID
}

const pageSize = 1024

type sourceClaim struct{ source, claim digest.Sum }

func newIndex() index {
	return index{byKey: map[digest.Sum]slotID{}, names: map[digest.Sum]slotID{}, claims: map[sourceClaim]slotID{}}
}

func (x *index) slot(id slotID) *slot { return &x.pages[(id-1)/pageSize][(id-1)%pageSize] }

// all ranges over the slots that have an entry.
func (x *index) all(yield func(slotID, *slot) bool) {
	for id := slotID(1); id <= x.count; id++ {
		if s := x.slot(id); s.at.Size > 0 && !yield(id, s) {
			return
		}
	}
}

func (x *index) find(source, key digest.Sum) slotID {
	id := x.byKey[key]
	for id != 0 && x.slot(id).source != source {
		id = x.slot(id).sameKey
	}
	return id
}

func (x *index) findOrAdd(source, key digest.Sum) slotID {
	if id := x.find(source, key); id != 0 {
		return id
	}
	if x.count%pageSize == 0 {
		x.pages = append(x.pages, new([pageSize]slot))
	}
	x.count++
	*x.slot(x.count) = slot{source: source, key: key, sameKey: x.byKey[key]}
	x.byKey[key] = x.count
	return x.count
}

// set points a slot at a line. A name that the entry had before stays taken
// until it is released.
func (x *index) set(id slotID, at journal.Position, l *line) {
	x.releaseClaim(id)
	s := x.slot(id)
	s.at, s.name, s.identifier = at, digest.Sum{}, 0
	s.marks &^= dropped | sharing
	if l.Deleted {
		s.at = journal.Position{}
		return
	}
	if s.server = l.Server; l.SharedAt != 0 {
		s.marks |= sharing
	}
	if l.File != "" {
		s.name = filename.Key(l.File)
		x.names[s.name] = id
	}
	if l.Identifier != "" {
		sum := digest.Strings(l.Identifier)
		s.identifier = binary.LittleEndian.Uint64(sum[:])
	}
	if l.Dropped != nil {
		s.marks |= dropped
	} else if !l.Claim.IsZero() {
		s.claim = l.Claim
		x.claims[sourceClaim{s.source, s.claim}] = id
	}
}

func (x *index) releaseClaim(id slotID) {
	s := x.slot(id)
	if held := (sourceClaim{s.source, s.claim}); !s.claim.IsZero() && x.claims[held] == id {
		delete(x.claims, held)
	}
	s.claim = digest.Sum{}
}

// releaseName frees a name that id took, unless its entry has it.
func (x *index) releaseName(id slotID, name digest.Sum) {
	if x.names[name] == id && x.slot(id).name != name {
		delete(x.names, name)
	}
}
