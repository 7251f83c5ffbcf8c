// Package memory bounds what the process holds at once of replies, files and their
// trees, across all hosts and sources.
//
// A claim that its budget has no room for can take the budget's turn, which one
// claim has at a time and which has no bound. So the most that is held is the
// budget and one input, and no limit that a user has raised is undercut.
//
// There is no deadlock as long as the claim that has a turn waits for no other of
// the same budget. That is why there are several budgets, and why nothing waits
// for memory while it takes up one of a host's workers.
package memory

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"unicode/utf8"
)

// The budgets of the process. The holder of one may wait for Replies, never the reverse.
var (
	// Replies has replies while they are read, and records until they are written.
	Replies = NewBudget(256 << 20)
	// Listings has pages until their records have been queued.
	Listings = NewBudget(384 << 20)
	// Files has the records that are being checked, indexed or published.
	Files = NewBudget(256 << 20)
)

// ErrNoRoom asks the owner of a claim to start again after [Claim.TakeTurn].
var ErrNoRoom = errors.New("there is no room in memory for the reply now")

// Budget is a number of bytes to share.
type Budget struct {
	size int64
	turn chan struct{}

	mu    sync.Mutex // also guards the claims
	used  int64
	freed chan struct{} // closed when used falls; nil if nobody waits
}

// NewBudget returns a budget of size bytes.
func NewBudget(size int64) *Budget { return &Budget{size: size, turn: make(chan struct{}, 1)} }

// admits reports whether a claim may grow from held to wanted. The last quarter
// is kept for small claims, and tiny ones never wait.
func (b *Budget) admits(held, wanted int64) bool {
	room := b.size
	if wanted > b.size/32 {
		room -= b.size / 4
	}
	return wanted <= b.size/512 || b.used-held+wanted <= room
}

func (b *Budget) add(n int64) {
	if b.used += n; n < 0 && b.freed != nil {
		close(b.freed)
		b.freed = nil
	}
}

// Claim is what one job holds of a budget. It is safe for concurrent use.
type Claim struct {
	budget    *Budget
	tentative bool
	waiting   sync.Mutex // or two goroutines could both wait for the turn

	held                       int64 // zero with the turn
	hasTurn, refused, released bool
}

// Claim returns an empty claim, for which a request waits if need be. Call Release when done.
func (b *Budget) Claim() *Claim { return &Claim{budget: b} }

// Tentative returns a claim for work that is done ahead or in bulk. Requests under it
// fail with [ErrNoRoom] rather than wait.
func (b *Budget) Tentative() *Claim { return &Claim{budget: b, tentative: true} }

// IsTentative reports whether the claim is from [Budget.Tentative].
func (c *Claim) IsTentative() bool { return c.tentative }

// Grow adds n bytes at once, or returns [ErrNoRoom].
func (c *Claim) Grow(n int64) error {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	return c.grow(n)
}

func (c *Claim) grow(n int64) error {
	switch b := c.budget; {
	case c.hasTurn || c.released:
	case b.admits(c.held, c.held+n):
		c.held += n
		b.add(n)
	case !c.tentative && c.tryTurn():
	default:
		c.refused = true
		return ErrNoRoom
	}
	return nil
}

// Refused reports whether the claim has ever been given [ErrNoRoom].
func (c *Claim) Refused() bool {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	return c.refused
}

func (c *Claim) tryTurn() bool {
	select {
	case c.budget.turn <- struct{}{}:
		c.tookTurn()
	default:
	}
	return c.hasTurn
}

func (c *Claim) tookTurn() {
	c.budget.add(-c.held)
	if c.held, c.hasTurn = 0, !c.released; c.released {
		<-c.budget.turn
	}
}

// Shrink gives back n bytes.
func (c *Claim) Shrink(n int64) {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	n = min(n, c.held)
	c.held -= n
	c.budget.add(-n)
}

// Reserve adds n bytes, waiting for room or for the turn.
func (c *Claim) Reserve(ctx context.Context, n int64) error {
	c.waiting.Lock()
	defer c.waiting.Unlock()
	for b := c.budget; ; {
		b.mu.Lock()
		if c.grow(n) == nil {
			b.mu.Unlock()
			return nil
		}
		if b.freed == nil {
			b.freed = make(chan struct{})
		}
		freed := b.freed
		b.mu.Unlock()
		if err := c.wait(ctx, freed); err != nil {
			return err
		}
	}
}

// TakeTurn waits until the claim may grow without bound.
func (c *Claim) TakeTurn(ctx context.Context) error { return c.Reserve(ctx, c.budget.size+1) }

func (c *Claim) wait(ctx context.Context, freed <-chan struct{}) error {
	select {
	case c.budget.turn <- struct{}{}:
		c.budget.mu.Lock()
		defer c.budget.mu.Unlock()
		c.tookTurn()
	case <-freed:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}

// Release gives everything back, for good. It may be called more than once.
func (c *Claim) Release() {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	if c.hasTurn {
		<-c.budget.turn
	}
	c.budget.add(-c.held)
	c.held, c.hasTurn, c.released = 0, false, true
}

// ReleaseWith releases the claim when ctx ends, or before that when release is called.
func (c *Claim) ReleaseWith(ctx context.Context) (release func()) {
	stop := context.AfterFunc(ctx, c.Release)
	return func() {
		stop()
		c.Release()
	}
}

type claimKey struct{}

// With returns a context whose requests count their replies against c, where
// they stay until c is released.
func With(ctx context.Context, c *Claim) context.Context {
	return context.WithValue(ctx, claimKey{}, c)
}

// From returns the claim of a context, or nil.
func From(ctx context.Context) *Claim {
	c, _ := ctx.Value(claimKey{}).(*Claim)
	return c
}

// ToEdit estimates what it takes, beyond data itself, to parse a document, build
// its whole tree and write it again.
func ToEdit(data []byte) int64 {
	const copies, perTag, perAttribute = 5, 300, 100
	size := int64(len(data))
	if size > 1<<20 && !utf8.Valid(data) { // converting may treble it
		size *= 3
	}
	return copies*size + perTag*count(data, "<") + perAttribute*count(data, "=")
}

// ToOutline estimates what it takes to find where a document's elements lie.
func ToOutline(data []byte) int64 { return 32 * count(data, "<") }

func count(data []byte, mark string) int64 { return int64(bytes.Count(data, []byte(mark))) }
