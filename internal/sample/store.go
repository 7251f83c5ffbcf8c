package sample

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A store is the database of a catalog. A stored Entry is replaced, never
// changed, so a request can go on using one without the lock.
type store struct {
	mu      sync.Mutex
	byKey   map[string]*Entry
	lastID  int
	indexes map[order][]*Entry // built on demand and dropped by any edit
}

func newStore() *store { return &store{byKey: map[string]*Entry{}, indexes: map[order][]*Entry{}} }

// Put adds entries, replacing any with the same UUID.
func (s *store) Put(entries ...Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range entries {
		e = e.withDefaults()
		if old := s.byKey[e.key()]; old != nil {
			e.ID = old.ID
		} else {
			s.lastID++
			e.ID = s.lastID
		}
		s.byKey[e.key()] = &e
	}
	clear(s.indexes)
}

// Delete removes the entry with this UUID and its draft, if there are any.
func (s *store) Delete(uuid string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byKey, uuid)
	delete(s.byKey, uuid+"-draft")
	clear(s.indexes)
}

// Entry returns the approved entry with this UUID.
func (s *store) Entry(uuid string) (Entry, bool) {
	if e := s.lookup(uuid); e != nil {
		return *e, true
	}
	return Entry{}, false
}

// Entries returns every entry, in the order they were first put.
func (s *store) Entries() []Entry {
	var all []Entry
	for _, e := range s.index(byArrival) {
		all = append(all, *e)
	}
	return all
}

func (s *store) lookup(key string) *Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byKey[key]
}

func (s *store) lookupID(id string) *Entry {
	entries, id := s.index(byIDText), strings.TrimLeft(id, "0") // it is read as a number
	i, found := slices.BinarySearchFunc(entries, id, func(e *Entry, id string) int { return strings.Compare(byIDText.value(e), id) })
	if !found {
		return nil
	}
	return entries[i]
}

// An order is a field that entries can be sorted by.
type order int

const (
	byArrival order = iota
	byUUID
	byIDText // "10" comes before "9"
	byTitle
	byChange
)

// value is the text that the order compares.
func (o order) value(e *Entry) string {
	switch o {
	case byUUID:
		return e.UUID
	case byIDText:
		return strconv.Itoa(e.ID)
	case byTitle:
		return e.Title
	case byChange:
		return e.Changed.UTC().Format(time.DateTime)
	}
	return ""
}

func (s *store) index(o order) []*Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.indexes[o] == nil {
		s.indexes[o] = slices.SortedFunc(maps.Values(s.byKey), func(a, b *Entry) int {
			return cmp.Or(strings.Compare(o.value(a), o.value(b)), a.ID-b.ID)
		})
	}
	return s.indexes[o]
}

type sorting struct {
	order
	descending bool
}

func (s *store) search(by sorting, conditions ...predicate) []*Entry {
	matches := allOf(conditions...)
	found := slices.DeleteFunc(slices.Clone(s.index(by.order)), not(matches))
	if by.descending {
		slices.Reverse(found)
	}
	return found
}

// page returns up to size entries, after skipping offset of them.
func page(entries []*Entry, offset, size int) []*Entry {
	entries = entries[min(max(offset, 0), len(entries)):]
	return entries[:min(max(size, 0), len(entries))]
}

type predicate func(*Entry) bool

func everything(*Entry) bool { return true }

func not(p predicate) predicate { return func(e *Entry) bool { return !p(e) } }

func allOf(conditions ...predicate) predicate {
	return func(e *Entry) bool {
		return !slices.ContainsFunc(conditions, func(p predicate) bool { return !p(e) })
	}
}

func anyOf(conditions ...predicate) predicate {
	return func(e *Entry) bool {
		return slices.ContainsFunc(conditions, func(p predicate) bool { return p(e) })
	}
}

func intersecting(box Box) predicate { return func(e *Entry) bool { return e.Box.Intersects(box) } }

// outcomes are the results of a comparison that meet each operator.
var outcomes = map[string][]int{"gt": {1}, "gte": {0, 1}, "lt": {-1}, "lte": {-1, 0}}

// dated compares a date of each entry with a literal. The operator is gt, gte,
// lt or lte.
func dated(date func(*Entry) time.Time, operator, literal string) (predicate, error) {
	if outcomes[operator] == nil {
		return nil, fmt.Errorf("unknown comparison %q", operator)
	}
	for _, layout := range []string{time.RFC3339, zonelessTime, time.DateOnly} {
		if limit, err := time.Parse(layout, literal); err == nil {
			return func(e *Entry) bool { return slices.Contains(outcomes[operator], date(e).Compare(limit)) }, nil
		}
	}
	return nil, fmt.Errorf("failed to parse date %q", literal)
}

const zonelessTime = "2006-01-02T15:04:05"
