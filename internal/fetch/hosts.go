package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

const (
	// capacity is shared out among the requests in flight, each taking
	// capacity/limit, which lets the limit move while requests wait in line.
	capacity = 1 << 30

	successesToSpeedUp   = 8
	strikesToProbe       = 4
	strikesToStopRetries = 8
	strikesToGiveUp      = 32
	giveUpFor            = 30 * time.Second
	maxRetryAfter        = 5 * time.Minute
)

// Hosts keeps the limits and the health of each host. The zero value is ready.
type Hosts struct {
	mu     sync.Mutex
	byName map[string]*host
}

// get returns u's host, held to the strictest limits that any client has asked for.
func (hs *Hosts) get(u *url.URL, workers int, perSecond float64) *host {
	name := HostName(u)
	hs.mu.Lock()
	h := hs.byName[name]
	if h == nil {
		h = &host{
			name: name, slots: semaphore.NewWeighted(capacity), pace: rate.NewLimiter(rate.Inf, 1),
			workers: workers, limit: workers, witness: &url.URL{Scheme: u.Scheme, Host: u.Host, Path: "/"},
		}
		if hs.byName == nil {
			hs.byName = map[string]*host{}
		}
		hs.byName[name] = h
	}
	hs.mu.Unlock()

	h.mu.Lock()
	defer h.mu.Unlock()
	h.workers, h.limit = min(h.workers, workers), min(h.limit, workers)
	if perSecond > 0 && rate.Limit(perSecond) < h.pace.Limit() {
		h.pace.SetLimit(rate.Limit(perSecond))
	}
	return h
}

type host struct {
	name  string
	slots *semaphore.Weighted
	pace  *rate.Limiter

	mu         sync.Mutex
	workers    int  // the configured cap
	limit      int  // the cap now, lower while the host struggles
	successes  int  // since limit last moved
	shaky      bool // a request has failed since lastAnswer
	lastAnswer time.Time
	witness    *url.URL // the last URL that answered
	strikes    int      // failures since lastAnswer
	resumeAt   time.Time
	dead       error
	deadUntil  time.Time
}

// acquire waits for the host's turn. release may be called more than once, from
// one goroutine.
func (h *host) acquire(ctx context.Context) (release func(), err error) {
	h.mu.Lock()
	share := int64(capacity / h.limit)
	h.mu.Unlock()
	if err := h.slots.Acquire(ctx, share); err != nil {
		return nil, err
	}
	release = func() {
		h.slots.Release(share)
		share = 0
	}
	if err := h.waitUntilWelcome(ctx); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (h *host) waitUntilWelcome(ctx context.Context) error {
	for {
		h.mu.Lock()
		pause, dead, deadUntil := time.Until(h.resumeAt), h.dead, h.deadUntil
		h.mu.Unlock()
		if dead != nil && time.Now().Before(deadUntil) {
			return dead
		}
		if pause <= 0 {
			return h.pace.Wait(ctx)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// observe learns from the outcome of a request. If the host may be dead, it
// returns a URL that worked before: only that tells a dead host from a run of
// datasets that always fail.
func (h *host) observe(target *url.URL, started time.Time, err error, lastTry bool) (witness *url.URL) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !isHostFault(err) {
		h.answered(target)
		return nil
	}
	// THREDDS answers 500 for every file it cannot read, which is no sign of
	// load; nor is one lost connection or slow dataset among answers.
	switch status := Status(err); {
	case status == http.StatusInternalServerError:
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable, h.shaky:
		h.limit, h.successes = max(h.limit/2, 1), 0
	default:
		h.shaky = true
	}
	if status, ok := errors.AsType[*StatusError](err); ok && status.retryAfter > 0 {
		h.pause(status.retryAfter)
	}
	if h.lastAnswer.After(started) || !lastTry && !isTimeout(err) {
		return nil
	}
	h.strikes++
	if isOverload(err) && h.strikes >= strikesToGiveUp {
		h.markDead(err, giveUpFor)
	} else if powerOfTwo := h.strikes&(h.strikes-1) == 0; powerOfTwo && h.strikes >= strikesToProbe {
		return h.witness
	}
	return nil
}

func (h *host) answered(target *url.URL) {
	h.lastAnswer, h.witness, h.strikes, h.shaky = time.Now(), target, 0, false
	if h.successes++; h.successes >= successesToSpeedUp {
		h.limit, h.successes = min(h.limit+1, h.workers), 0
	}
}

func (h *host) pause(wait time.Duration) {
	if wait > maxRetryAfter {
		h.markDead(fmt.Errorf("it asks to be left alone for %v", wait.Round(time.Second)), wait)
	} else if until := time.Now().Add(wait); until.After(h.resumeAt) {
		h.resumeAt = until
	}
}

func (h *host) giveUp(cause error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.markDead(cause, giveUpFor)
}

func (h *host) markDead(cause error, period time.Duration) {
	if until := time.Now().Add(period); until.After(h.deadUntil) {
		h.dead, h.deadUntil, h.strikes = &deadError{h.name, cause}, until, 0
	}
}

// keepsFailing reports whether retries have stopped being worth the load.
func (h *host) keepsFailing() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.strikes >= strikesToStopRetries
}
