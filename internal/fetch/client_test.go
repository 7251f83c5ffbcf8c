package fetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		fault   http.HandlerFunc
		message string
		tries   int
	}{
		"408":                 {status(408), "HTTP 408", 4},
		"429":                 {status(429), "lower --rate", 4},
		"500":                 {status(500), "HTTP 500", 4},
		"503":                 {status(503), "HTTP 503", 4},
		"hang-up":             {hangUp, "the connection failed", 4},
		"cut body":            {midBody(hangUp), "cut off", 4},
		"short of its length": {status(200, "Content-Length", "9"), "cut off", 4},
		"stall":               {stall, "stalled for 2m0s", 2},
		"stall in the body":   {midBody(stall), "stalled for 2m0s", 2},
		"401":                 {status(401), "check the user and password", 1},
		"404":                 {http.NotFound, `with text saying "404 page not found"`, 1},
		"501":                 {status(501), "HTTP 501", 1},
		"redirect to nowhere": {status(302), "HTTP 302", 1},
	} {
		run := onLoopback
		if strings.Contains(c.message, "stalled") {
			run = onPipes
		}
		run(t, name, func(w *testWeb) {
			w.serve(c.fault)
			wantGet(w.T, w.client(Config{}), site, "!"+c.message)
			w.wantRequests(c.tries)

			w.serve(c.fault)
			wantReply(w.T, w.client(Config{}), Request{URL: site, Once: true}, "!"+c.message)
			wantGet(w.T, w.client(Config{Settings: Settings{Retries: -1}}), site, "!"+c.message)
			w.wantRequests(2)

			if c.tries > 1 {
				w.serve(atFirst(c.fault))
				wantGet(w.T, w.client(Config{}), site, "ok")
			}
		})
	}
	onLoopback(t, "the reader finds the body cut off", func(w *testWeb) {
		err := w.client(Config{}).Do(w.Context(), Request{URL: site}, func(*Response) error { return io.ErrUnexpectedEOF })
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			w.Errorf("error = %v", err)
		}
		w.wantRequests(4)
	})
	onPipes(t, "waits double", func(w *testWeb) {
		w.serve(status(503))
		wantGet(w.T, w.client(Config{}), site, "!503")
		at, _ := w.seen()
		for i, wait := 1, DefaultRetryWait; i < len(at); i, wait = i+1, 2*wait {
			if gap := at[i] - at[i-1]; (gap - wait).Abs() > wait/3 {
				w.Errorf("retry %d came after %v, want about %v", i, gap, wait)
			}
		}
	})
}

func TestCancelling(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{"a stall": stall, "a body": midBody(stall), "a pause": status(429, "Retry-After", "60")} {
		onPipes(t, name, func(w *testWeb) {
			w.serve(handler)
			ctx, cancel := context.WithCancel(w.Context())
			time.AfterFunc(5*time.Second, cancel)
			if _, err := w.client(Config{}).Bytes(ctx, Request{URL: site}); err != context.Canceled || time.Since(w.started) != 5*time.Second {
				w.Errorf("%v after %v", err, time.Since(w.started))
			}
		})
	}
}

func zip(text string) []byte {
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	io.WriteString(w, text)
	w.Close()
	return buf.Bytes()
}

func zipped(body []byte, length int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status(200, "Content-Encoding", "gzip", "Content-Length", strconv.Itoa(length))(w, r)
		w.Write(body)
	}
}

// drip sends text n times, a minute apart.
func drip(n int, text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for i := 0; i < n && r.Context().Err() == nil; i++ {
			io.WriteString(w, text)
			http.NewResponseController(w).Flush()
			time.Sleep(time.Minute)
		}
	}
}

func TestBodies(t *testing.T) {
	const limit, tooLarge = 4096, "!larger than the limit of 4.0 KiB; raise --size"
	full := strings.Repeat("x", limit)
	packed, bomb := zip(full), zip(strings.Repeat(full, 256))
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"at the limit":      {say(full), full},
		"past the limit":    {say(full + "x"), tooLarge},
		"announced as huge": {status(200, "Content-Length", "999999999999"), tooLarge},
		"endless": {func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, full)
			}
		}, tooLarge},
		"gzip":                       {zipped(packed, len(packed)), full},
		"gzip with the plain length": {zipped(packed, limit), full},
		"gzip bomb":                  {zipped(bomb, len(bomb)), tooLarge},
		"gzip cut off":               {zipped(packed[:20], 20), "!unexpected EOF"},
		"not gzip after all":         {zipped([]byte(full), limit), "!the compressed reply is damaged"},
	} {
		onLoopback(t, name, func(w *testWeb) {
			w.serve(c.handler)
			wantReply(w.T, w.client(Config{}), Request{URL: site, MaxSize: limit, SizeFlag: "--size"}, c.want)
			if c.want == tooLarge {
				w.wantRequests(1)
			}
		})
	}
}

func TestSlowBodies(t *testing.T) {
	piece := strings.Repeat("x", minProgress)
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"slow":           {drip(10, piece), strings.Repeat(piece, 10)},
		"endless":        {drip(100, piece), "!trickled for 30m0s"},
		"a byte at once": {drip(100, "x"), "!stalled for 2m0s"},
	} {
		onPipes(t, name, func(w *testWeb) {
			w.serve(c.handler)
			wantGet(w.T, w.client(Config{}), site, c.want)
		})
	}
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s%s %s", r.Method, r.Host, r.URL, body)
}

func TestRedirects(t *testing.T) {
	for _, c := range []struct {
		status         int
		location, want string
	}{
		{301, "/new", "POST site.test/new query"},
		{302, "a b#part", "POST site.test/a%20b query"},
		{303, "/new", "GET site.test/new "},
		{307, "//other.test/new", "POST other.test/new query"},
		{308, "/old", "!more than 10 redirects"},
		{302, "file:///record.xml", "!does not start with http"},
		{302, "ftp://site.test/", "!does not start with http"},
	} {
		onLoopback(t, c.location, func(w *testWeb) {
			w.serve(route("/old", status(c.status, "Location", c.location), echo))
			wantReply(w.T, w.client(Config{}), Request{Method: "POST", URL: site + "/old", Body: []byte("query")}, c.want)
		})
	}
}

func TestSaysWhoItIsAndReusesItsConnection(t *testing.T) {
	onLoopback(t, "", func(w *testWeb) {
		w.serve(func(out http.ResponseWriter, r *http.Request) { fmt.Fprintf(out, "%.8s", r.UserAgent()) })
		c := w.client(Config{})
		for range 3 {
			wantGet(w.T, c, site, "harvest/")
		}
		if len(w.dialled) != 1 {
			w.Errorf("dialled %v", w.dialled)
		}
	})
}

func TestNewRefusesBadSettings(t *testing.T) {
	for _, settings := range []Settings{
		{Workers: -1}, {Workers: MaxWorkers + 1}, {Rate: -1}, {Timeout: -1}, {MaxRecordSize: -1},
		{Header: http.Header{"Token": {"a\r\nb"}}}, {CACert: "missing.pem"}, {CACert: "client.go"},
	} {
		if _, err := New(Config{Settings: settings}); err == nil {
			t.Errorf("accepted %+v", settings)
		}
	}
}
