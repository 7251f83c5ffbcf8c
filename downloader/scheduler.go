package downloader

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/plan"
	"github.com/harvest/harvest/internal/mirror/state"
)

// batchSize is the most records that a Loader is asked for at once.
const batchSize = 50

// item is a listed record on its way through the run.
type item struct {
	ref collectors.Ref
	// Its Current is cleared if the file is damaged, or the record is to be
	// fetched whatever the server says of it.
	plan.Listed
	seen *state.Entry // what the listing says of it
	// place is its number in the listing, or notPlaced if it is not to hold the round up.
	place     int
	requested time.Time
}

const notPlaced = math.MaxInt

// weight estimates the memory that an item holds.
func (it *item) weight() int {
	const overhead = 1536 // the structs, with an entry from the state
	weight := overhead + 2*len(it.ref.URL) + len(it.ref.Content)
	for _, access := range it.ref.Access {
		weight += 32 + len(access.URL)
	}
	return weight
}

func weigh(items []*item) (total int) {
	for _, it := range items {
		total += it.weight()
	}
	return total
}

// scheduler decides which listed records to fetch. One goroutine uses it.
type scheduler struct {
	*worker
	queue   *queue
	batches batcher

	// unchanged are the records of one group that look so. They wait for the
	// group's end, when the one that has gone unchecked longest is fetched.
	unchanged       []*item
	unchangedWeight int

	// duplicates has the best record that lost each unique value. It waits for the
	// end of the listings, in case the winner has gone.
	duplicates map[digest.Sum]*item

	// Records that hung when last asked for go last, so that they cannot use up
	// the time or the host's patience before the others have had their turn.
	last       []*item
	lastWeight int
}

func newScheduler(r *run) *scheduler {
	s := &scheduler{worker: newWorker(r), queue: newQueue(), duplicates: map[digest.Sum]*item{}}
	s.batches = s.newBatcher()
	return s
}

func (s *scheduler) add(ref collectors.Ref) error {
	ref.Key = cmp.Or(ref.Key, ref.URL)
	it, isNew := &item{ref: ref, seen: s.entryOf(&ref), place: s.progress.listed}, false
	if s.folder.planning(func(p *plan.Plan) { it.Listed, isNew = p.List(s.source, it.seen) }); !isNew {
		return errListedTwice
	}
	s.progress.listed++
	it.Current = it.Current && (!s.Full || it.Entry.Checked >= s.progress.Since) && (it.Entry.Dropped != nil || s.folder.isAsRecorded(it))
	if it.Current && it.Entry.Dropped != nil && !it.Entry.Unique.IsZero() && ref.Content == nil {
		it = s.setAside(it)
	}
	switch {
	case it == nil:
	case it.Current && it.ref.Version != "" && it.ref.Content == nil:
		s.addUnchanged(it)
	case it.ref.Content != nil:
		s.batches.add(it)
	case it.Current && s.isDoneThisRound(it):
		s.keep(it)
	case s.progress.askedInVain(it.Entry) && s.lastWeight < maxQueued/2:
		it.place, s.last, s.lastWeight = notPlaced, append(s.last, it), s.lastWeight+it.weight()
	default:
		s.batches.add(it)
	}
	s.queue.waitForRoom()
	return nil
}

func (s *scheduler) isDoneThisRound(it *item) bool {
	return s.MaxTime > 0 && max(it.Entry.Checked, it.Entry.Asked) >= s.progress.Since
}

// setAside keeps the better of two duplicates, and returns the other or nil.
func (s *scheduler) setAside(it *item) *item {
	other := s.duplicates[it.Entry.Unique]
	if other != nil && other.Entry.Key.Compare(it.Entry.Key) < 0 {
		return it
	}
	s.duplicates[it.Entry.Unique] = it
	return other
}

// entryOf returns what a listing tells of a record's entry.
func (s *scheduler) entryOf(ref *collectors.Ref) *state.Entry {
	scope := s.session.Source().Scope
	server := digest.Strings(fetch.HostOf(ref.URL), scope)
	// Between them these cover all that a namer or modifier can learn from the
	// listing, except the URL, which may name whichever catalog lists the record.
	parts := make([]string, 0, 24)
	parts = append(parts, ref.Version, ref.FileName, ref.ID, ref.InternalID, ref.Name, strconv.FormatInt(ref.Modified.Unix(), 10))
	for _, access := range ref.Access {
		parts = append(parts, access.Service, access.URL)
	}
	if len(ref.Columns) > 0 {
		for _, heading := range slices.Sorted(maps.Keys(ref.Columns)) {
			parts = append(parts, heading, ref.Columns[heading])
		}
	}
	listing := digest.Strings(parts...)
	if parts[0], parts[5] = "", ""; scope != "" { // in a catalog of records, the name is the record's own title
		parts[4] = ""
	}
	id := ref.ID
	if strings.Contains(ref.URL, id) {
		id = ""
	}
	return &state.Entry{
		Source: s.source.ID, Key: digest.Strings(ref.Key), Server: binary.LittleEndian.Uint32(server[:]),
		URL: ref.URL, ID: id, Path: digest.Strings(cmp.Or(ref.Path, ref.FileName, ref.Key)), Group: digest.Strings(ref.Group),
		Chain: s.source.Chain, Listing: listing, Labels: digest.Strings(parts...), ListedUnder: s.source.Filter,
	}
}

func (s *scheduler) addUnchanged(it *item) {
	// A group too large for memory is spot-checked in parts.
	if len(s.unchanged) > 0 && (s.unchanged[0].ref.Group != it.ref.Group || s.unchangedWeight > maxQueued/2) {
		s.spotCheck()
	}
	s.unchanged, s.unchangedWeight = append(s.unchanged, it), s.unchangedWeight+it.weight()
}

// spotCheck fetches one of the unchanged records, and all if that one has changed: a
// server can change records without moving a date.
func (s *scheduler) spotCheck() {
	if len(s.unchanged) == 0 {
		return
	}
	group, weight := s.unchanged, s.unchangedWeight
	if s.unchanged, s.unchangedWeight = nil, 0; slices.ContainsFunc(group, s.isDoneThisRound) {
		for _, it := range group {
			s.keep(it)
		}
		return
	}
	// A record that is dropped again would tell nothing of the others.
	telling := slices.DeleteFunc(slices.Clone(group), func(it *item) bool { return it.Entry.Dropped != nil })
	if len(telling) == 0 {
		telling = group
	}
	oldest := slices.MinFunc(telling, func(a, b *item) int { return cmp.Compare(a.Entry.Checked, b.Entry.Checked) })
	oldest.Current = false
	s.queue.add(oldest.ref.URL, s.width(oldest), weight, func() {
		differs := s.fetch([]*item{oldest})
		others := s.newBatcher()
		for _, it := range group {
			switch {
			case it == oldest:
			case differs:
				it.Current = false
				s.folder.planning(func(p *plan.Plan) { p.Owe(s.source, it.ID) })
				others.add(it)
			default:
				s.keep(it)
			}
		}
		others.flush()
	})
}

// finish fetches what is left, and waits for all of it.
func (s *scheduler) finish() {
	s.spotCheck()
	s.batches.flush()
	slices.SortStableFunc(s.last, func(a, b *item) int { return cmp.Compare(a.Entry.Asked, b.Entry.Asked) })
	for _, it := range s.last {
		s.batches.add(it)
	}
	s.last = nil
	s.batches.flush()
	s.queue.wait()
}

// finishDuplicates fetches the duplicates that would now be kept.
func (s *scheduler) finishDuplicates() {
	var duplicates []plan.Listed
	for _, it := range s.duplicates {
		duplicates = append(duplicates, it.Listed)
	}
	var reprieved map[state.ID]bool
	s.folder.planning(func(p *plan.Plan) { reprieved = p.Reprieved(duplicates) })
	for _, it := range s.duplicates {
		if it.Current = !reprieved[it.ID]; it.Current && it.ref.Version != "" {
			s.keep(it)
		} else {
			s.batches.add(it)
		}
	}
	s.finish()
}

// width is how many goroutines may work on the item's host. There are more than
// requests in flight, so that checking, writing and waiting to retry leave no
// request slot idle; but few for batches, which are large.
func (s *scheduler) width(it *item) int {
	if it.ref.Loader != nil {
		return s.session.Workers() + 1
	}
	return 3 * s.session.Workers()
}

// batcher queues items, gathering those that share a Loader.
type batcher struct {
	*scheduler
	open map[collectors.Loader][]*item
}

func (s *scheduler) newBatcher() batcher { return batcher{s, map[collectors.Loader][]*item{}} }

func (b batcher) add(it *item) {
	loader := it.ref.Loader
	if loader == nil || it.ref.Content != nil {
		b.submit([]*item{it})
	} else if b.open[loader] = append(b.open[loader], it); len(b.open[loader]) == batchSize {
		b.submit(b.open[loader])
		delete(b.open, loader)
	}
}

func (b batcher) flush() {
	for loader, items := range b.open {
		b.submit(items)
		delete(b.open, loader)
	}
}

func (b batcher) submit(items []*item) {
	b.queue.add(items[0].ref.URL, b.width(items[0]), weigh(items), func() { b.fetch(items) })
}
