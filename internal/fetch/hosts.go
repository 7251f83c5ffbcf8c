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
	// capacity is the size of a host's semaphore, which cannot be resized. Each
	// request takes capacity/limit of it, so changing limit has the same effect.
	capacity = 1 << 30

	successesToSpeedUp    = 8
	failuresToProbe       = 4
	failuresToStopRetries = 8
	downPeriod            = 30 * time.Second
	givenUpPeriod         = time.Hour // not for good, as a Go program may keep its Hosts for weeks
	maxRetryAfter         = 5 * time.Minute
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
			name: name, slots: semaphore.NewWeighted(capacity), limiter: rate.NewLimiter(rate.Inf, 1),
			workers: workers, limit: workers, probeURL: &url.URL{Scheme: u.Scheme, Host: u.Host, Path: "/"},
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
	if perSecond > 0 && rate.Limit(perSecond) < h.limiter.Limit() {
		h.limiter.SetLimit(rate.Limit(perSecond))
	}
	return h
}

// host is the rate limiter and circuit breaker of one server.
type host struct {
	name    string
	slots   *semaphore.Weighted
	limiter *rate.Limiter

	mu         sync.Mutex
	workers    int  // the configured cap
	limit      int  // the cap now, lower while the host struggles
	successes  int  // since limit last moved
	failedOnce bool // a request has failed since lastAnswer
	lastAnswer time.Time
	probeURL   *url.URL // the last URL that answered
	failures   int      // requests that timed out or failed their last try, since lastAnswer
	wasted     wastedTime
	resumeAt   time.Time // from Retry-After
	downErr    error     // what requests fail with, unsent, until downUntil
	downUntil  time.Time
}

// acquire waits until a request may be sent. release may be called more than
// once, from one goroutine.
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
	if err := h.waitUntilReady(ctx); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (h *host) waitUntilReady(ctx context.Context) error {
	for {
		h.mu.Lock()
		pause, downErr, downUntil := time.Until(h.resumeAt), h.downErr, h.downUntil
		h.mu.Unlock()
		if downErr != nil && time.Now().Before(downUntil) {
			return downErr
		}
		if pause <= 0 {
			return h.limiter.Wait(ctx)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// recordOutcome adjusts the host's limit after a request. If the host may be
// down, it returns a URL that worked before, for the caller to probe: nothing
// else tells a host that is down from a run of datasets that always fail.
func (h *host) recordOutcome(target *url.URL, started time.Time, err error, try attempt, timeout time.Duration) (probeURL *url.URL) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !isHostFailure(err) {
		h.answered(target)
		return nil
	}
	// THREDDS answers 500 for every file it cannot read, which is no sign of
	// load; nor is one lost connection among answers. Fewer workers would only make
	// datasets that hang take longer to get past.
	switch status := Status(err); {
	case status == http.StatusInternalServerError, TimedOut(err):
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable, h.failedOnce:
		h.limit, h.successes = max(h.limit/2, 1), 0
	default:
		h.failedOnce = true
	}
	now := time.Now()
	h.wasted.add(started, now, timeout)
	if status, ok := errors.AsType[*StatusError](err); ok && status.retryAfter > 0 {
		h.pause(status.retryAfter, timeout)
	} else if try.isLast && isOverload(err) {
		h.wasted.timeouts += perAnswer
	}
	if h.wasted.timeouts > maxWasted {
		h.markDownFor(fmt.Errorf("given up after waiting in vain for %d times --timeout; last: %w", maxWasted, err), givenUpPeriod)
		return nil
	}
	if h.lastAnswer.After(started) || !try.isLast && !TimedOut(err) {
		return nil
	}
	h.failures++
	if powerOfTwo := h.failures&(h.failures-1) == 0; powerOfTwo && h.failures >= failuresToProbe {
		return h.probeURL
	}
	return nil
}

func (h *host) answered(target *url.URL) {
	h.lastAnswer, h.probeURL, h.failures, h.failedOnce = time.Now(), target, 0, false
	h.wasted.answered(h.lastAnswer)
	if h.successes++; h.successes >= successesToSpeedUp {
		h.limit, h.successes = min(h.limit+1, h.workers), 0
	}
}

func (h *host) pause(wait, timeout time.Duration) {
	if wait > maxRetryAfter {
		h.markDownFor(fmt.Errorf("it asks to be left alone for %v", wait.Round(time.Second)), wait)
	} else if until := time.Now().Add(wait); until.After(h.resumeAt) {
		h.resumeAt = until
		h.wasted.add(time.Now(), until, timeout)
	}
}

// probeFailed takes the host for dead.
func (h *host) probeFailed(cause error, started time.Time, timeout time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.wasted.add(started, time.Now(), timeout)
	h.markDownFor(cause, downPeriod)
}

func (h *host) markDownFor(cause error, period time.Duration) {
	if until := time.Now().Add(period); until.After(h.downUntil) {
		h.downErr, h.downUntil, h.failures = &hostDownError{h.name, cause}, until, 0
	}
}

// keepsFailing reports whether retries have stopped being worth the load.
func (h *host) keepsFailing() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.failures >= failuresToStopRetries
}
