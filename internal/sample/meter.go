package sample

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Meter is a handler that observes the requests to another.
type Meter struct {
	next http.Handler

	mu             sync.Mutex
	targets        []string
	inFlight, peak int
}

// NewMeter returns a Meter in front of next. It remembers every request target
// until [Meter.Reset].
func NewMeter(next http.Handler) *Meter { return &Meter{next: next} }

func (m *Meter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	m.targets = append(m.targets, r.URL.RequestURI())
	m.inFlight++
	m.peak = max(m.peak, m.inFlight)
	m.mu.Unlock()

	// A client can send its next request before this handler has returned, so a
	// request stops counting when its reply begins.
	reply := &meteredReply{ResponseWriter: w, begin: sync.OnceFunc(func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.inFlight--
	})}
	defer reply.begin()
	m.next.ServeHTTP(reply, r)
}

type meteredReply struct {
	http.ResponseWriter
	begin func()
}

func (r *meteredReply) Write(p []byte) (int, error) {
	r.begin()
	return r.ResponseWriter.Write(p)
}

func (r *meteredReply) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// Total returns the number of requests.
func (m *Meter) Total() int { return m.Count("") }

// Count returns the number of requests whose path and query, escaped as they
// were sent, contain part.
func (m *Meter) Count(part string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	n := 0
	for _, target := range m.targets {
		if strings.Contains(target, part) {
			n++
		}
	}
	return n
}

// Targets returns the path and query of each request, in order of arrival.
func (m *Meter) Targets() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.targets)
}

// Peak returns the most requests that were awaiting a reply at once. Put a
// [Delay] behind the Meter to make requests overlap.
func (m *Meter) Peak() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.peak
}

// Reset forgets the requests so far.
func (m *Meter) Reset() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.targets, m.peak = nil, m.inFlight
}

// Delay returns a handler that waits for d before it passes a request to next.
func Delay(d time.Duration, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(d):
			next.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	})
}
