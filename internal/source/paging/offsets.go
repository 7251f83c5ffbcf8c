package paging

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"

	"github.com/harvest/harvest/internal/memory"
)

const (
	// A walk ends once this many windows in a row, and at least a page's worth
	// of positions, have brought nothing new.
	maxStalledWindows = 3
	// After this many positions in a row have failed, their window is given up:
	// the fault then lies with the server rather than with single records.
	maxFailuresInRow = 8
)

var errEmpty = errors.New("the server sent an empty page")

// Offsets walks a search whose pages are asked for by position.
type Offsets[T Item] struct {
	// Size is how many items to ask for at a time.
	Size int
	// Skip is how many positions at the start need not be asked for.
	Skip int
	// Fit, if set, returns how many items a page has room for, which may be
	// fewer than Size and change during the walk.
	Fit func() int
	// Ahead is how many pages may be asked for besides the one being read.
	Ahead int
	// Fetch returns up to count items from start, which counts from 1.
	Fetch func(ctx context.Context, start, count int) (Page[T], error)
	// Divisible, if set, reports whether one item may have caused a page's
	// error, so that the halves of the page are worth asking for.
	Divisible func(error) bool
	// Beyond, if set, returns what there is from start, which is just past the total.
	// It is for servers whose total may be only a lower bound, and is called on the
	// goroutine that ranges over the walk.
	Beyond func(ctx context.Context, start int) (Page[T], error)
}

// window is a range of positions, and what came of asking for them.
type window[T Item] struct {
	start, end int
	// pages has room for one, so that a window of large items is never held
	// whole. The fields below may be read once it is closed.
	pages chan heldPage[T]
	// due is closed when the windows before this one have been read.
	due chan struct{}

	faults        []error
	lost          int
	failuresInRow int
}

// heldPage is a page, and what gives back its memory.
type heldPage[T Item] struct {
	Page[T]
	release func()
}

// All yields the items of first, which may hold just the total, and then those
// of the other pages in order. It goes on after a page that fails, and follows a
// total that grows.
func (o Offsets[T]) All(ctx context.Context, first Page[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		count := newCounter(yield)
		if !count.begin(first.Total) {
			return
		}
		start := max(len(first.Items), min(o.Skip, first.Total)) + 1
		count.lost += start - 1 - len(first.Items)
		for page, next := first, start; ; {
			if count.total = max(count.total, page.Total); o.Beyond != nil {
				count.total = max(count.total, next-1)
			}
			before, last := len(count.seen), count.total
			if !count.withinLimit() || !o.walk(ctx, first, page, next, count) {
				return
			}
			next, page = max(next, last+1), Page[T]{Total: count.total}
			switch grown := next <= count.total; {
			case len(count.seen) == before, !grown && o.Beyond == nil:
				count.end()
				return
			case !grown:
				var err error
				if page, err = o.Beyond(ctx, next); err != nil {
					count.fail(fmt.Errorf("there may be more than %d records: %w", next-1, err))
					return
				}
				next += len(page.Items)
			}
		}
	}
}

// walk yields the items of page and then those from start up to the total so far.
// It reports whether it came to the end.
func (o Offsets[T]) walk(ctx context.Context, first, page Page[T], start int, count *counter[T]) bool {
	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	windows, last := make(chan *window[T], o.Ahead), count.total
	workers.Go(func() { o.readAhead(ctx, first, start, last, &workers, windows) })

	if _, more := count.add(page); !more || !o.drain(windows, count) {
		return false
	}
	if err := context.Cause(ctx); err != nil {
		count.fail(err)
		return false
	}
	return true
}

// readAhead starts on each window as soon as there is room for it in the queue.
func (o Offsets[T]) readAhead(ctx context.Context, first Page[T], start, last int, workers *sync.WaitGroup, queue chan<- *window[T]) {
	defer close(queue)
	for start <= last && ctx.Err() == nil {
		w := &window[T]{start: start, end: min(start+o.width(first), last+1), pages: make(chan heldPage[T], 1), due: make(chan struct{})}
		start = w.end
		select {
		case queue <- w:
			workers.Go(func() {
				defer close(w.pages)
				o.fill(ctx, w, w.start, w.end)
			})
		case <-ctx.Done():
		}
	}
}

// width keeps a window to one page. A first page shorter than was asked for
// shows the most that the server will send.
func (o Offsets[T]) width(first Page[T]) int {
	width := o.Size
	if len(first.Items) > 0 && !first.Narrowed {
		width = min(width, len(first.Items))
	}
	if o.Fit != nil {
		width = min(width, o.Fit())
	}
	return width
}

// fill moves on by as many items as came. If the server left some out instead
// of capping the page, that repeats items but never skips one.
func (o Offsets[T]) fill(ctx context.Context, w *window[T], start, end int) {
	for start < end && w.failuresInRow < maxFailuresInRow {
		page, err := o.fetchAhead(ctx, w, start, end-start)
		switch {
		case err == nil && len(page.Items) > 0:
			select {
			case w.pages <- page:
				start, w.failuresInRow = start+len(page.Items), 0
			case <-ctx.Done():
				return
			}
		case err != nil && end-start > 1 && o.Divisible != nil && o.Divisible(err):
			middle := (start + end) / 2
			o.fill(ctx, w, start, middle)
			start = middle
		default:
			if w.failuresInRow++; w.failuresInRow == maxFailuresInRow {
				end = w.end
			}
			w.faults = append(w.faults, fmt.Errorf("%s of the listing: %w", positions(start, end), cmp.Or(err, errEmpty)))
			w.lost += end - start
			return
		}
	}
}

// fetchAhead asks again for a page that finds no room in memory, once it is the next to be read.
func (o Offsets[T]) fetchAhead(ctx context.Context, w *window[T], start, count int) (heldPage[T], error) {
	for claim := memory.Listings.Tentative(); ; claim = memory.Listings.Claim() {
		release := claim.ReleaseWith(ctx)
		page, err := o.Fetch(memory.With(ctx, claim), start, count)
		crowdedOut := claim.IsTentative() && claim.Refused()
		if !crowdedOut && err == nil && len(page.Items) > 0 {
			return heldPage[T]{page, release}, nil
		}
		if release(); !crowdedOut {
			return heldPage[T]{}, err
		}
		select {
		case <-w.due:
		case <-ctx.Done():
		}
	}
}

func positions(start, end int) string {
	if end-start == 1 {
		return fmt.Sprintf("record %d", start)
	}
	return fmt.Sprintf("records %d to %d", start, end-1)
}

// drain reports whether it came to the end of the queue.
func (o Offsets[T]) drain(queue <-chan *window[T], count *counter[T]) bool {
	stalled, stalledFrom := 0, 0
	for w := range queue {
		before := len(count.seen)
		if !w.report(count) {
			return false
		}
		if len(count.seen) > before {
			stalled = 0
			continue
		}
		if stalled++; stalled == 1 {
			stalledFrom = w.start
		}
		if stalled >= maxStalledWindows && w.end-stalledFrom >= o.Size {
			cause := errRepeated
			if len(w.faults) > 0 {
				cause = fmt.Errorf("every page from record %d on has failed", stalledFrom)
			}
			count.giveUp(cause)
			return false
		}
	}
	return true
}

func (w *window[T]) report(count *counter[T]) (more bool) {
	close(w.due)
	for page := range w.pages {
		_, more := count.add(page.Page)
		if page.release(); !more {
			return false
		}
	}
	count.lost += w.lost
	for _, fault := range w.faults {
		if !count.fail(fault) {
			return false
		}
	}
	return true
}
