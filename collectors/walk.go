package collectors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/memory"
	"github.com/harvest/harvest/internal/mirror/digest"
)

const (
	defaultMaxLevels = 64

	// A host's pages are visited in a fixed order, whatever order the replies come
	// in. New links wait behind up to breadth queued pages, which keeps the workers
	// busy. Below depthFirstLevel they go first, so that an endless tree reaches the
	// depth limit after hundreds of requests rather than billions.
	breadth         = 32
	depthFirstLevel = 10
	// maxOverflows is how often a host may reach the depth limit before the rest of it is given up.
	maxOverflows = 6
	// maxHeldEntries bounds what is read ahead while the caller is busy.
	maxHeldEntries = 20_000
	// maxPending bounds the pages of a host that are known and not yet visited.
	maxPending = 1_000_000
)

// page is a parsed catalog or folder listing.
type page interface {
	// location is the URL reached after redirects.
	location() *url.URL
	entries() int
}

// branch is a page to visit.
type branch[P page] struct {
	url    *url.URL
	level  int
	parent *branch[P]
	// unfinished counts the pages that it links to and that have more to visit.
	unfinished int

	started, loaded, abandoned bool
	page                       P
	err                        error
	release                    func() // gives back the page's memory
	crowdedOut                 bool   // it found no room, and is loaded again when its visit is due
}

// walker visits a tree of pages, loading ahead on every host at once.
type walker[P page] struct {
	*emitter
	depth     *int // nil: no limit set by the user
	maxLevels int  // zero: the default
	// whole is set if a record may depend on any page, so that none can be passed over.
	whole bool
	load  func(ctx context.Context, at *url.URL, isStart bool) (P, error)
	// visit handles a page and returns the links to follow, or false to stop the walk.
	visit func(b *branch[P]) (links []*url.URL, more bool)

	hosts  []*hostQueue[P]
	levels map[digest.Sum]int // of every page met
}

// hostQueue is what is left to visit on one host.
type hostQueue[P page] struct {
	name      string
	pending   []*branch[P] // the next one last
	loading   int
	held      int
	overflows int
}

func (w *walker[P]) walk(ctx context.Context, starts []*url.URL) {
	var loads sync.WaitGroup
	defer loads.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	w.levels, w.maxLevels = map[digest.Sum]int{}, cmp.Or(w.maxLevels, defaultMaxLevels)
	w.enqueue(nil, starts)
	arrivals := make(chan *branch[P])
	for {
		ready, busy := w.loadAhead(ctx, &loads, arrivals)
		if !busy || ctx.Err() != nil {
			return
		}
		if ready != nil && !w.visitNext(ctx, ready) {
			return
		} else if ready != nil {
			continue
		}
		select {
		case b := <-arrivals:
			host := w.queueOf(b.url)
			b.loaded = true
			host.loading--
			if b.abandoned {
				b.drop()
			} else if b.err == nil {
				host.held += b.page.entries()
			}
		case <-ctx.Done():
		}
	}
}

// loadAhead starts what loads it may. It returns a host whose next page has
// arrived, if there is one, and whether any page is left.
func (w *walker[P]) loadAhead(ctx context.Context, loads *sync.WaitGroup, arrivals chan<- *branch[P]) (ready *hostQueue[P], busy bool) {
	for _, host := range w.hosts {
		for _, b := range slices.Backward(host.pending[max(len(host.pending)-breadth-w.session.Workers(), 0):]) {
			next := b == host.pending[len(host.pending)-1]
			if !next && (host.loading >= 2*w.session.Workers() || host.held > maxHeldEntries) {
				break
			}
			if busy = true; next && b.loaded && ready == nil {
				ready = host
			}
			if b.started {
				continue
			}
			b.started = true
			host.loading++
			claim := memory.Listings.Tentative()
			if len(w.hosts) == 1 && len(host.pending) == 1 { // no visit can come before it
				claim = memory.Listings.Claim()
			}
			loads.Go(func() {
				w.loadUnder(ctx, claim, b)
				if b.crowdedOut = claim.IsTentative() && claim.Refused(); b.crowdedOut {
					b.drop()
					b.err = memory.ErrNoRoom
				}
				select {
				case arrivals <- b:
				case <-ctx.Done():
				}
			})
		}
	}
	return ready, busy
}

func (w *walker[P]) loadUnder(ctx context.Context, claim *memory.Claim, b *branch[P]) {
	b.release = claim.ReleaseWith(ctx)
	b.page, b.err = w.load(memory.With(ctx, claim), b.url, b.parent == nil)
}

// drop frees the page, as b lives on as its children's parent.
func (b *branch[P]) drop() {
	b.page = *new(P)
	b.release()
}

func (w *walker[P]) visitNext(ctx context.Context, host *hostQueue[P]) (more bool) {
	b := host.pending[len(host.pending)-1]
	host.pending = host.pending[:len(host.pending)-1]
	defer func() {
		if more {
			w.finish(b)
		}
	}()
	defer b.drop()
	if b.crowdedOut {
		w.loadUnder(ctx, memory.Listings.Claim(), b)
	} else if b.err == nil {
		host.held -= b.page.entries()
	}
	if b.err != nil {
		return ctx.Err() == nil && w.fail(errorAt(b.url.String(), b.err))
	}
	if reached := b.page.location(); pageKey(reached) != pageKey(b.url) && !w.markKnown(reached, b.level) {
		w.leaveOut(Duplicate, "", b.url)
		return true
	}
	links, more := w.visit(b)
	// A link back to a known page leads neither past the depth nor into a loop.
	links = slices.DeleteFunc(links, func(link *url.URL) bool {
		met := w.isKnown(link, b.level+1)
		if met {
			w.leaveOut(Duplicate, "", link)
		}
		return met
	})
	switch {
	case !more || len(links) == 0:
	case w.depth != nil && b.level >= *w.depth:
		for _, link := range links {
			w.leaveOut(OutOfReach, fmt.Sprintf("past depth %d", *w.depth), link)
		}
	case b.level >= w.maxLevels:
		return w.overflow(host, b)
	case len(host.pending)+len(links) > maxPending:
		return w.fail(errorAt(b.url.String(), errors.New("its links were not followed, as more than the limit of a million pages would wait; skip some branches")))
	default:
		w.enqueue(b, links)
	}
	return more
}

// finish notes a page below which all is visited, and any above it of which that
// is now true.
func (w *walker[P]) finish(b *branch[P]) {
	for b != nil && b.unfinished == 0 && !w.whole {
		w.session.Progress().Finish(pageKey(b.url))
		if b = b.parent; b != nil {
			b.unfinished--
		}
	}
}

// isKnown reports whether a visit to the page at this level would add nothing.
func (w *walker[P]) isKnown(u *url.URL, level int) bool {
	known, met := w.levels[digest.Strings(pageKey(u))]
	return met && (w.depth == nil || known <= level)
}

// markKnown notes the page, and reports whether it is to be visited at this level.
func (w *walker[P]) markKnown(u *url.URL, level int) bool {
	if w.isKnown(u, level) {
		return false
	}
	w.levels[digest.Strings(pageKey(u))] = level
	return true
}

func (w *walker[P]) enqueue(parent *branch[P], links []*url.URL) {
	level := 0
	if parent != nil {
		level = parent.level + 1
	}
	fresh := map[*hostQueue[P]][]*branch[P]{}
	for _, link := range links {
		if !w.markKnown(link, level) {
			w.leaveOut(Duplicate, "", link)
			continue
		}
		if w.session.Progress().Finished(pageKey(link)) {
			continue
		}
		if parent != nil {
			parent.unfinished++
		}
		host := w.queueOf(link)
		fresh[host] = append(fresh[host], &branch[P]{url: link, level: level, parent: parent})
	}
	for host, branches := range fresh {
		at := max(len(host.pending)-breadth, 0)
		if level > depthFirstLevel {
			at = len(host.pending)
		} else if w.depth != nil {
			at = 0 // strictly level by level, so that each page is met by its shortest path
		}
		slices.Reverse(branches)
		host.pending = slices.Insert(host.pending, at, branches...)
	}
}

// overflow refuses the links of a page at the depth limit. Each time it gives up more
// of the tree above, as an endless tree has endlessly many such pages.
func (w *walker[P]) overflow(host *hostQueue[P], b *branch[P]) (more bool) {
	keep := max(w.maxLevels>>(2*host.overflows), 1)
	top := b
	for top.level > keep {
		top = top.parent
	}
	host.overflows++
	left := top.url.String()
	if host.overflows == maxOverflows {
		left = host.name
	}
	host.pending = slices.DeleteFunc(host.pending, func(p *branch[P]) bool {
		p.abandoned = host.overflows == maxOverflows || p.isBelow(top)
		if p.abandoned && p.loaded && p.err == nil {
			host.held -= p.page.entries()
			p.drop()
		}
		return p.abandoned
	})
	return w.fail(errorAt(left, fmt.Errorf("the rest of this was not listed: it goes deeper than the limit of %d levels, "+
		"probably in a loop; skip the branch, or raise --max-catalog-depth if it is real", w.maxLevels)))
}

func (b *branch[P]) isBelow(top *branch[P]) bool {
	for b != nil && b != top {
		b = b.parent
	}
	return b != nil
}

func (w *walker[P]) queueOf(u *url.URL) *hostQueue[P] {
	name := fetch.HostName(u)
	i := slices.IndexFunc(w.hosts, func(host *hostQueue[P]) bool { return host.name == name })
	if i < 0 {
		i, w.hosts = len(w.hosts), append(w.hosts, &hostQueue[P]{name: name})
	}
	return w.hosts[i]
}

func (w *walker[P]) leaveOut(verdict Verdict, reason string, page *url.URL) {
	w.session.Report(branchDecision(verdict, reason, page))
}

func branchDecision(verdict Verdict, reason string, page *url.URL) Decision {
	return Decision{Verdict: verdict, Reason: reason, Subject: page.String(), Branch: true, Key: pageKey(page)}
}

// pageKey is the same for every spelling of a URL. The query counts, as RAMADDA
// tells its catalogs apart by nothing else.
func pageKey(u *url.URL) string {
	key := fetch.HostName(u) + u.Path
	if u.RawQuery != "" {
		key += "?" + u.RawQuery
	}
	return key
}

func checkDepths(depth *int, maxDepth int) error {
	if depth != nil && *depth < 0 || maxDepth < 0 {
		return errors.New("a depth cannot be negative")
	}
	return nil
}
