package state

import (
	"iter"
	"slices"

	"github.com/harvest/harvest/internal/mirror/digest"
)

// ID numbers a source's record for as long as the folder is open. Zero is none.
type ID int32

// Table holds a T for each ID. It grows by pages, because doubling one slice of
// a million would double the peak of memory.
type Table[T any] struct{ pages []*[pageSize]T }

const pageSize = 1024

// At returns the value for id, which starts as zero.
func (t *Table[T]) At(id ID) *T {
	page := int(id / pageSize)
	for page >= len(t.pages) {
		t.pages = append(t.pages, nil)
	}
	if t.pages[page] == nil {
		t.pages[page] = new([pageSize]T)
	}
	return &t.pages[page][id%pageSize]
}

// Index gives each source and key its ID. It is not safe for concurrent use.
type Index struct {
	records Table[indexed]
	count   ID
	sources []digest.Sum
	// byKey has only the first bytes of each key, to save memory.
	byKey map[uint32]ID
}

type indexed struct {
	key    digest.Sum
	source int32 // its place in sources
	next   ID    // whose key starts in the same way
}

// NewIndex returns an empty index.
func NewIndex() *Index { return &Index{byKey: map[uint32]ID{}} }

// Find returns a record's ID, or zero.
func (x *Index) Find(source, key digest.Sum) ID {
	for id := range x.WithKey(key) {
		if x.Source(id) == source {
			return id
		}
	}
	return 0
}

// Add returns a record's ID, which is new if need be.
func (x *Index) Add(source, key digest.Sum) ID {
	if id := x.Find(source, key); id != 0 {
		return id
	}
	place := slices.Index(x.sources, source)
	if place < 0 {
		place, x.sources = len(x.sources), append(x.sources, source)
	}
	x.count++
	*x.records.At(x.count) = indexed{key, int32(place), x.byKey[uint32(key.Short())]}
	x.byKey[uint32(key.Short())] = x.count
	return x.count
}

// Source returns the source that id belongs to.
func (x *Index) Source(id ID) digest.Sum { return x.sources[x.records.At(id).source] }

// Key returns the key that id stands for.
func (x *Index) Key(id ID) digest.Sum { return x.records.At(id).key }

// All ranges over the IDs.
func (x *Index) All(yield func(ID) bool) {
	for id := ID(1); id <= x.count && yield(id); id++ {
	}
}

// WithKey ranges over the IDs that any source has for a key.
func (x *Index) WithKey(key digest.Sum) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for id := x.byKey[uint32(key.Short())]; id != 0; id = x.records.At(id).next {
			if x.Key(id) == key && !yield(id) {
				return
			}
		}
	}
}

// SameKey ranges over the IDs that other sources have for the key of id.
func (x *Index) SameKey(id ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for other := range x.WithKey(x.Key(id)) {
			if other != id && !yield(other) {
				return
			}
		}
	}
}
