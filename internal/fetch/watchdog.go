package fetch

import (
	"context"
	"io"
	"time"
)

// watchedReader reads a body, and tells the watchdog what arrives.
type watchedReader struct {
	ctx   context.Context
	body  io.Reader
	watch *watchdog
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.body.Read(p)
	if err != nil && err != io.EOF {
		return n, connectionError(w.ctx, err)
	}
	w.watch.progress(n)
	return n, err
}

const (
	// A reply has stalled if fewer bytes than this arrive within the timeout.
	minProgress = 256
	// A reply that keeps trickling in is cancelled after this many times the timeout.
	totalTimeoutFactor = 15
)

// watchdog cancels a request that stalls.
type watchdog struct {
	timeout  time.Duration
	deadline time.Time
	arrived  int // bytes since the timer was set
	timer    *time.Timer
	cancel   context.CancelCauseFunc
}

func newWatchdog(ctx context.Context, timeout time.Duration) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &watchdog{timeout: timeout, deadline: time.Now().Add(totalTimeoutFactor * timeout), cancel: cancel}
	w.timer = time.AfterFunc(timeout, func() {
		if time.Now().Before(w.deadline) {
			cancel(&timeoutError{"stalled", timeout})
		} else {
			cancel(&timeoutError{"trickled", totalTimeoutFactor * timeout})
		}
	})
	return ctx, w
}

func (w *watchdog) progress(n int) {
	if w.arrived += n; w.arrived >= minProgress {
		w.arrived = 0
		w.timer.Reset(min(w.timeout, time.Until(w.deadline)))
	}
}

func (w *watchdog) stop() {
	w.timer.Stop()
	w.cancel(nil)
}
