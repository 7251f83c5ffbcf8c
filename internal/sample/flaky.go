package sample

import (
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"time"
)

// Fault is a way for a request to fail.
type Fault int

// The faults that a [Flaky] handler can inject.
const (
	ConnectionReset Fault = iota
	Stall                 // no reply until the client leaves
	CutBody               // half of the real reply, then the connection closes
	TooManyRequests       // 429 with Retry-After
	ServerError           // 500
	LoginPage             // HTML with status 200
)

// FlakyOptions configures a [Flaky] handler.
type FlakyOptions struct {
	Seed       uint64
	Rate       float64       // the share of requests that fail, from 0 to 1
	Faults     []Fault       // to choose from; nil means all
	RetryAfter time.Duration // sent with a 429, in whole seconds
}

// Flaky is a handler that fails a random share of the requests to another. The
// seed fixes the sequence of faults; which request meets which depends on the
// order of arrival.
type Flaky struct {
	next http.Handler

	mu       sync.Mutex
	options  FlakyOptions
	random   *rand.Rand
	injected int
}

// NewFlaky returns a Flaky in front of next.
func NewFlaky(options FlakyOptions, next http.Handler) *Flaky {
	if len(options.Faults) == 0 {
		options.Faults = []Fault{ConnectionReset, Stall, CutBody, TooManyRequests, ServerError, LoginPage}
	}
	return &Flaky{next: next, options: options, random: rand.New(rand.NewPCG(options.Seed, 0))}
}

// SetRate changes the share of requests that fail.
func (f *Flaky) SetRate(rate float64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.options.Rate = rate
}

// Injected returns the number of requests that were made to fail.
func (f *Flaky) Injected() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.injected
}

func (f *Flaky) draw() (fault Fault, fails bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.random.Float64() >= f.options.Rate {
		return 0, false
	}
	f.injected++
	return f.options.Faults[f.random.IntN(len(f.options.Faults))], true
}

func (f *Flaky) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	fault, fails := f.draw()
	if !fails {
		f.next.ServeHTTP(w, r)
		return
	}
	switch fault {
	case ConnectionReset:
		resetConnection(w)
	case Stall:
		// The server notices that a client left only once the body is read.
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	case CutBody:
		f.sendHalf(w, r)
	case TooManyRequests:
		w.Header().Set("Retry-After", strconv.Itoa(int(f.options.RetryAfter.Seconds())))
		sendErrorPage(w, http.StatusTooManyRequests, "Slow down.")
	case ServerError:
		sendErrorPage(w, http.StatusInternalServerError, "java.lang.OutOfMemoryError: Java heap space")
	case LoginPage:
		sendLoginPage(w)
	}
}

func sendLoginPage(w http.ResponseWriter) {
	sendPage(w, http.StatusOK, "Sign in", "Enter your user name and password to continue.")
}

func resetConnection(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler) // resets the stream on HTTP/2
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // close with RST rather than FIN
	}
	_ = conn.Close()
}

func (f *Flaky) sendHalf(w http.ResponseWriter, r *http.Request) {
	whole := httptest.NewRecorder()
	f.next.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}
