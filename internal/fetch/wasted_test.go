package fetch

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// crawl asks for the paths in order, as a download does, and returns how many
// arrived, the last error, and the time taken in timeouts.
func (w *testWeb) crawl(all []string) (arrived int, timeouts float64, last error) {
	c := w.client(Config{})
	errs := make([]error, len(all))
	var next atomic.Int64
	together(3*DefaultWorkers, func() {
		for i := next.Add(1) - 1; i < int64(len(all)); i = next.Add(1) - 1 {
			_, errs[i] = c.Bytes(w.Context(), Request{URL: site + all[i]})
		}
	})
	for _, err := range errs {
		if err == nil {
			arrived++
		} else {
			last = err
		}
	}
	return arrived, float64(time.Since(w.started)) / float64(DefaultTimeout), last
}

func TestWaitingOnAHostIsBounded(t *testing.T) {
	good := func(n int) []string { return slices.Repeat([]string{"/good"}, n) }
	bad := func(n int) []string { return slices.Repeat([]string{"/bad"}, n) }
	after := func(wait time.Duration, next http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { time.Sleep(wait); next(w, r) }
	}
	const givenUp = "site.test keeps failing (given up after waiting in vain for 10 times --timeout"
	for name, c := range map[string]struct {
		fault    http.HandlerFunc
		paths    []string
		arrived  int
		timeouts float64
		cause    string
	}{
		"a standing Retry-After":     {status(503, "Retry-After", "120"), bad(500), 0, 10.1, givenUp},
		"a standing 503":             {status(503), bad(500), 0, 1, givenUp},
		"slow gateway errors":        {after(time.Minute, status(502)), bad(500), 0, 11, givenUp},
		"every dataset hangs":        {stall, bad(500), 0, 11.5, givenUp},
		"every dataset drips":        {drip(1000, "x"), bad(500), 0, 11.5, givenUp},
		"every dataset trickles":     {drip(1000, strings.Repeat("x", 1024)), bad(500), 0, 46, givenUp},
		"one hangs":                  {stall, append(bad(1), good(50)...), 50, 1.3, "stalled for 2m0s"},
		"twenty hang before others":  {stall, append(bad(20), good(50)...), 50, 6.5, "stalled"},
		"twenty drip before others":  {drip(1000, "x"), append(bad(20), good(50)...), 50, 6.5, "stalled"},
		"four trickle before others": {drip(1000, strings.Repeat("x", 1024)), append(bad(4), good(50)...), 50, 19, "trickled"},
		"every tenth hangs":          {stall, slices.Repeat(append(bad(1), good(9)...), 100), 900, 33, "stalled"},
		"slow but working":           {after(DefaultTimeout-time.Second, say("ok")), bad(200), 200, 50, ""},
	} {
		onPipes(t, name, func(w *testWeb) {
			w.serve(route("/bad", c.fault, say("ok")))
			arrived, timeouts, last := w.crawl(c.paths)
			if arrived != c.arrived || timeouts > c.timeouts || last != nil && !strings.Contains(last.Error(), c.cause) {
				w.Errorf("%d arrived in %.1f timeouts, want %d in %v; last error: %v", arrived, timeouts, c.arrived, c.timeouts, last)
			}
		})
	}

	for name, fault := range map[string]func(request int64, since time.Duration) http.HandlerFunc{
		"an occasional 429": func(request int64, _ time.Duration) http.HandlerFunc {
			return map[bool]http.HandlerFunc{true: status(429, "Retry-After", "120")}[request%20 == 0]
		},
		"an announced outage": func(_ int64, since time.Duration) http.HandlerFunc {
			return map[bool]http.HandlerFunc{true: status(503, "Retry-After", "120")}[since < 5*time.Minute]
		},
		"a fifth of requests failing": func(request int64, _ time.Duration) http.HandlerFunc {
			faults := []http.HandlerFunc{hangUp, stall, midBody(hangUp), status(429, "Retry-After", "1"), status(500)}
			return map[bool]http.HandlerFunc{true: faults[request/5%5]}[request%5 == 0]
		},
		"a short outage": func(_ int64, since time.Duration) http.HandlerFunc {
			return map[bool]http.HandlerFunc{true: hangUp}[since < 2*time.Second]
		},
	} {
		onPipes(t, name, func(w *testWeb) {
			var requests atomic.Int64
			w.serve(func(out http.ResponseWriter, r *http.Request) {
				if fail := fault(requests.Add(1), time.Since(w.started)); fail != nil {
					fail(out, r)
				}
			})
			if arrived, _, last := w.crawl(good(1000)); arrived < 1000 && (name != "a fifth of requests failing" || arrived < 980) { // some meet a fault on every try
				w.Errorf("%d arrived; last error: %v", arrived, last)
			}
		})
	}
}
