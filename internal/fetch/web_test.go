package fetch

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// testWeb has stubbed DNS and one HTTP server behind every address.
type testWeb struct {
	*testing.T
	started time.Time
	conns   chan net.Conn    // on pipes only
	server  *httptest.Server // on loopback only
	handler http.HandlerFunc
	dialErr error

	mu       sync.Mutex
	dns      map[string][]string // a name that is not here is public
	dialled  []string
	arrivals []time.Duration
	inFlight int
	peak     int
}

const site = "http://site.test"

// onLoopback runs a test over real sockets, with retries that barely wait.
func onLoopback(t *testing.T, name string, test func(w *testWeb)) {
	t.Run(name, func(t *testing.T) {
		w := &testWeb{T: t, started: time.Now(), handler: say("ok")}
		w.server = httptest.NewServer(w)
		t.Cleanup(w.server.Close)
		test(w)
	})
}

// onPipes runs a test in memory on synctest's clock, which sockets would stop.
// Tests about time use it to check the real defaults without waiting.
func onPipes(t *testing.T, name string, test func(w *testWeb)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			w := &testWeb{T: t, started: time.Now(), conns: make(chan net.Conn), handler: say("ok")}
			server := &http.Server{Handler: w}
			go server.Serve(w)
			defer time.Sleep(24 * time.Hour) // for handlers that are still asleep
			defer server.Close()
			synctest.Wait()
			test(w)
		})
	})
}

func (w *testWeb) Accept() (net.Conn, error) {
	if conn, open := <-w.conns; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (w *testWeb) Close() error   { close(w.conns); return nil }
func (w *testWeb) Addr() net.Addr { return &net.TCPAddr{} }

func (w *testWeb) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	w.arrivals = append(w.arrivals, time.Since(w.started))
	w.inFlight++
	w.peak = max(w.peak, w.inFlight)
	handler := w.handler
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.inFlight--
	}()
	handler(out, r)
}

// serve replaces the handler and forgets the requests so far.
func (w *testWeb) serve(handler http.HandlerFunc) {
	if w.server == nil {
		synctest.Wait()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.handler, w.arrivals, w.peak = handler, nil, 0
}

// seen returns when each request arrived, and the most that were in flight.
func (w *testWeb) seen() (arrivals []time.Duration, peak int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.arrivals), w.peak
}

func (w *testWeb) wantRequests(n int) {
	w.Helper()
	if arrivals, _ := w.seen(); len(arrivals) != n {
		w.Errorf("%d requests, want %d", len(arrivals), n)
	}
}

func (w *testWeb) lookup(_ context.Context, host string) (addrs []netip.Addr, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	answers, known := w.dns[host]
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	} else if !known {
		answers = []string{"203.0.113.1"}
	} else if len(answers) == 0 {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	for _, answer := range answers {
		addrs = append(addrs, netip.MustParseAddr(answer))
	}
	return addrs, nil
}

func (w *testWeb) dial(_ context.Context, address string) (net.Conn, error) {
	w.mu.Lock()
	w.dialled = append(w.dialled, address)
	w.mu.Unlock()
	if w.dialErr != nil {
		return nil, w.dialErr
	}
	if w.server != nil {
		return net.Dial("tcp", w.server.Listener.Addr().String())
	}
	near, far := net.Pipe()
	w.conns <- far
	return near, nil
}

// client returns a client that can reach nothing but the testWeb.
func (w *testWeb) client(config Config, starts ...string) *Client {
	w.Helper()
	if len(starts) == 0 {
		starts = []string{site}
	}
	if w.server != nil {
		config.RetryWait = time.Millisecond
	}
	c := newClient(w.T, config, starts...)
	c.transport, _ = newTransport(c.config, network{lookup: w.lookup, dial: w.dial, proxy: http.ProxyURL(nil)})
	return c
}

func newClient(t *testing.T, config Config, starts ...string) *Client {
	t.Helper()
	for _, start := range starts {
		config.Starts = append(config.Starts, mustParse(t, start))
	}
	c, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func mustParse(t *testing.T, text string) *url.URL {
	t.Helper()
	u, err := ParseURL(text)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

// wantGet requires the body to be want, or if want starts with "!", the error to hold the rest.
func wantGet(t *testing.T, c *Client, url, want string) {
	t.Helper()
	wantReply(t, c, Request{URL: url}, want)
}

func wantReply(t *testing.T, c *Client, req Request, want string) {
	t.Helper()
	body, err := c.Bytes(t.Context(), req)
	phrase, wantsError := strings.CutPrefix(want, "!")
	if wantsError != (err != nil) || wantsError && !strings.Contains(err.Error(), phrase) || !wantsError && string(body) != want {
		t.Errorf("%s: got %.80q, %v; want %.80q", req.URL, body, err, want)
	}
}

// together runs n copies of do at once.
func together(n int, do func()) {
	var all sync.WaitGroup
	for range n {
		all.Go(do)
	}
	all.Wait()
}

func say(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, body) }
}

// status answers with the code, and headers given as name, value.
func status(code int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(code)
	}
}

func slow(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(time.Second)
		next(w, r)
	}
}

// route passes requests for path to special, and the others to next.
func route(path string, special, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == path {
			special(w, r)
		} else {
			next(w, r)
		}
	}
}

// atFirst passes the first request to fault, and answers the others with "ok".
func atFirst(fault http.HandlerFunc) http.HandlerFunc {
	turn := make(chan http.HandlerFunc, 1)
	turn <- fault
	close(turn)
	return func(w http.ResponseWriter, r *http.Request) {
		handler, first := <-turn
		if !first {
			handler = say("ok")
		}
		handler(w, r)
	}
}

func stall(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// midBody starts a reply and leaves the rest to next.
func midBody(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, "<half")
		http.NewResponseController(w).Flush()
		next(w, r)
	}
}
