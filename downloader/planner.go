package downloader

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/mirror/folder"
)

// batchSize is the most records that a Loader is asked for at once.
const batchSize = 50

// item is a listed record on its way through the run.
type item struct {
	ref collectors.Ref
	folder.Item
	listing digest.Sum // what the listing says of it
	// current is set if the folder's copy was made from this listing entry and
	// is not too old, so that the server's word that it is unchanged will do.
	current bool
}

// weight estimates the memory that an item holds.
func (it *item) weight() int {
	const overhead = 1024 // the structs, with an entry from the state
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

// planner decides which listed records to fetch. One goroutine uses it.
type planner struct {
	ctx context.Context
	*worker
	queue   *queue
	batches batcher

	// held are the records of one group that look unchanged. They wait for the
	// group's end, when the one that has gone unchecked longest is fetched.
	held       []*item
	heldWeight int

	runnersUp map[digest.Sum]*item // by claim
}

func newPlanner(ctx context.Context, w *worker) *planner {
	p := &planner{ctx: ctx, worker: w, queue: newQueue(), runnersUp: map[digest.Sum]*item{}}
	p.batches = p.newBatcher()
	return p
}

func (p *planner) add(ref collectors.Ref) error {
	ref.Key = cmp.Or(ref.Key, ref.URL)
	listed, state := p.files.List(ref.Key, ref.Group, ref.URL)
	switch state {
	case folder.ListedTwice:
		return errListedTwice
	case folder.Shared:
		return nil
	}
	it := &item{ref: ref, Item: listed, listing: listingSum(&ref)}
	it.current = !p.Full && p.isFresh(it.Entry) && p.files.Current(it.Item, it.listing)
	if it.current && it.Entry.Dropped != nil && !it.Entry.Claim.IsZero() {
		it = p.keepRunnerUp(it)
	}
	p.plan(it)
	p.queue.waitForRoom()
	return nil
}

func (p *planner) plan(it *item) {
	switch {
	case it == nil:
	case it.current && it.ref.Version != "" && it.ref.Content == nil:
		p.hold(it)
	default:
		p.batches.add(it)
	}
}

// keepRunnerUp sets aside the best record that has lost a claim, in case the
// winner goes in this run. It returns the one that is not set aside, or nil.
func (p *planner) keepRunnerUp(it *item) *item {
	other := p.runnersUp[it.Entry.Claim]
	if it.ref.Content != nil || other != nil && other.Precedes(it.Item) {
		return it
	}
	p.runnersUp[it.Entry.Claim] = it
	return other
}

func (p *planner) isFresh(entry *folder.Entry) bool {
	if entry == nil {
		return false
	}
	age := time.Since(time.UnixMicro(entry.Checked))
	return 0 <= age && age < p.MaxAge
}

// listingSum covers all that a namer or modifier can learn from the listing,
// except the URL, which may name whichever catalog lists the record.
func listingSum(ref *collectors.Ref) digest.Sum {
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
	return digest.Strings(parts...)
}

func (p *planner) hold(it *item) {
	// A group too large to hold is spot-checked in parts.
	if len(p.held) > 0 && (p.held[0].ref.Group != it.ref.Group || p.heldWeight > maxQueued/2) {
		p.spotCheck()
	}
	p.held, p.heldWeight = append(p.held, it), p.heldWeight+it.weight()
}

// spotCheck fetches one of the held records, and all if that one has changed: a
// server can change records without moving a date.
func (p *planner) spotCheck() {
	if len(p.held) == 0 {
		return
	}
	held := p.held
	// A record that is dropped again would tell nothing of the others.
	telling := slices.DeleteFunc(slices.Clone(held), func(it *item) bool { return it.Entry.Dropped != nil })
	if len(telling) == 0 {
		telling = held
	}
	oldest := slices.MinFunc(telling, func(a, b *item) int { return cmp.Compare(a.Entry.Checked, b.Entry.Checked) })
	oldest.current = false
	p.queue.add(oldest.ref.URL, p.width(oldest), p.heldWeight, func() {
		differs := p.fetch(p.ctx, []*item{oldest})
		others := p.newBatcher()
		for _, it := range held {
			switch {
			case it == oldest:
			case differs:
				it.current = false
				p.files.Doubt(it.Item)
				others.add(it)
			default:
				p.files.Keep(it.Item, it.ref.URL)
			}
		}
		others.flush()
	})
	p.held, p.heldWeight = nil, 0
}

// finish fetches what is left, and waits for all of it.
func (p *planner) finish() {
	p.spotCheck()
	p.batches.flush()
	p.queue.wait()
}

// finishRunnersUp deals with the records set aside, now that it is known which
// claims have come free.
func (p *planner) finishRunnersUp() {
	for claim, it := range p.runnersUp {
		if it.current = p.files.Claimed(claim); it.current && it.ref.Version != "" {
			p.files.Keep(it.Item, it.ref.URL)
		} else {
			p.batches.add(it)
		}
	}
	p.finish()
}

// width is how many goroutines may work on the item's host. There are more than
// requests in flight, so that checking, writing and waiting to retry leave no
// request slot idle; but few for batches, which are large.
func (p *planner) width(it *item) int {
	if it.ref.Loader != nil {
		return p.session.Workers() + 1
	}
	return 3 * p.session.Workers()
}

// batcher queues items, gathering those that share a Loader.
type batcher struct {
	*planner
	open map[collectors.Loader][]*item
}

func (p *planner) newBatcher() batcher { return batcher{p, map[collectors.Loader][]*item{}} }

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
	b.queue.add(items[0].ref.URL, b.width(items[0]), weigh(items), func() { b.fetch(b.ctx, items) })
}
