// Package paging walks the pages of a catalog's search and checks them against
// the server's own total. It yields each item once, and an error unless it saw them all.
package paging

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/harvest/harvest/internal/mirror/digest"
)

// maxTotal is more than any catalog holds. With it every walk has an end.
const maxTotal = 20_000_000

var errRepeated = errors.New("the server repeats a page instead of sending the next")

// Item is an entry of a page.
type Item interface {
	// Identity is equal for two items exactly when one repeats the other.
	Identity() digest.Sum
}

// Page is one reply to a search.
type Page[T Item] struct {
	Total int // of the whole search
	// Uncounted says that the server has stopped counting at Total.
	Uncounted bool
	Items     []T
	// Narrowed says that the page is short by the client's choice, not the server's.
	Narrowed bool
}

// After walks pages that each go on from the last item of the one before, until
// one is empty. It ends at the first error.
func After[T Item](ctx context.Context, first Page[T], next func(ctx context.Context, last T) (Page[T], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		count := newCounter(yield)
		if !count.begin(first.Total) {
			return
		}
		// The slack is for records added while the walk goes on.
		limit := first.Total + first.Total/10 + len(first.Items)
		if first.Uncounted {
			limit = maxTotal
		}
		for page := first; ; {
			fresh, more := count.add(page)
			if !more {
				return
			}
			if page.Uncounted {
				count.total = max(count.total, len(count.seen))
			}
			var err error
			switch {
			case len(page.Items) == 0:
				count.end()
				return
			case fresh == 0:
				err = errRepeated
			case len(count.seen) > limit:
				err = fmt.Errorf("the paging does not end, though the server first counted %d", first.Total)
			default:
				page, err = next(ctx, page.Items[len(page.Items)-1])
			}
			if err != nil {
				count.giveUp(err)
				return
			}
		}
	}
}

// counter passes on the items that are new, and compares their number with the
// server's total.
type counter[T Item] struct {
	yield        func(T, error) bool
	seen         digest.Set
	repeats      int
	lost         int // positions whose failure has been reported
	first, total int // the first total and the greatest
	changed      bool
}

func newCounter[T Item](yield func(T, error) bool) *counter[T] {
	return &counter[T]{yield: yield, seen: digest.Set{}}
}

func (c *counter[T]) begin(total int) bool {
	c.first, c.total = total, total
	return c.withinLimit()
}

func (c *counter[T]) withinLimit() bool {
	if c.total < 0 || c.total > maxTotal {
		c.fail(fmt.Errorf("the server counts %d records, and harvest pages through at most %d; narrow the search", c.total, maxTotal))
		return false
	}
	return true
}

// add keeps the greatest total, because a record that leaves during the walk
// shifts another one out of sight.
func (c *counter[T]) add(page Page[T]) (fresh int, more bool) {
	c.total, c.changed = max(c.total, page.Total), c.changed || page.Total != c.first
	for _, item := range page.Items {
		identity := item.Identity()
		if _, repeated := c.seen[identity]; repeated {
			c.repeats++
			continue
		}
		c.seen[identity] = struct{}{}
		if fresh++; !c.yield(item, nil) {
			return fresh, false
		}
	}
	return fresh, true
}

func (c *counter[T]) fail(err error) (more bool) {
	var none T
	return c.yield(none, err)
}

func (c *counter[T]) giveUp(cause error) {
	c.fail(fmt.Errorf("the listing stopped after %d of %d records: %w", len(c.seen), c.total, cause))
}

func (c *counter[T]) end() {
	listed := len(c.seen)
	if listed <= c.total && listed+c.lost >= c.total {
		return
	}
	cause := "it does not say why"
	switch {
	case c.changed:
		cause = "the catalog changed meanwhile, so run again"
	case c.repeats > 0:
		cause = fmt.Sprintf("it repeated %d, so either its order is not stable or it leaves records out of its pages", c.repeats)
	}
	c.fail(fmt.Errorf("the server counts %d records but listed %d; %s", c.total, listed, cause))
}
