package fetch

import (
	"errors"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"
)

// wantPeak requires a burst of requests to overlap n deep.
func (w *testWeb) wantPeak(c *Client, n int) {
	w.Helper()
	w.serve(slow(say("ok")))
	together(DefaultWorkers+1, func() { wantGet(w.T, c, site, "ok") })
	if _, peak := w.seen(); peak != n {
		w.Errorf("%d requests in flight, want %d", peak, n)
	}
}

func TestLimits(t *testing.T) {
	onPipes(t, "the strictest cap holds for all clients, host by host", func(w *testWeb) {
		hosts := new(Hosts)
		wide, narrow := w.client(Config{Hosts: hosts}), w.client(Config{Hosts: hosts, Settings: Settings{Workers: 2}})
		w.serve(slow(say("ok")))
		together(6, func() {
			wantGet(w.T, wide, site, "ok")
			wantGet(w.T, narrow, "http://SITE.test:80", "ok")
		})
		if _, peak := w.seen(); peak != 2 {
			w.Errorf("%d requests in flight, want 2", peak)
		}
		together(6, func() { wantGet(w.T, wide, "http://other.test", "ok") })
		if _, peak := w.seen(); peak != DefaultWorkers {
			w.Errorf("%d requests in flight to another host", peak)
		}
	})
	onPipes(t, "rate", func(w *testWeb) {
		c := w.client(Config{Settings: Settings{Rate: 0.5}})
		together(3, func() { wantGet(w.T, c, site, "ok") })
		if at, _ := w.seen(); !slices.Equal(at, []time.Duration{0, 2 * time.Second, 4 * time.Second}) {
			w.Errorf("requests at %v", at)
		}
	})
	for code, peak := range map[int]int{503: DefaultWorkers / 2, 500: DefaultWorkers} {
		onPipes(t, "slowing down after "+http.StatusText(code), func(w *testWeb) {
			c := w.client(Config{})
			w.serve(atFirst(status(code)))
			wantGet(w.T, c, site, "ok")
			w.wantPeak(c, peak)
			together(2*successesToSpeedUp, func() { wantGet(w.T, c, site, "ok") })
			w.wantPeak(c, DefaultWorkers)
		})
	}
}

func TestRetryAfter(t *testing.T) {
	for name, header := range map[string][]string{
		"seconds":                      {"Retry-After", "90"},
		"a date by the server's clock": {"Retry-After", "Mon, 01 Jan 2024 00:01:30 GMT", "Date", "Mon, 01 Jan 2024 00:00:00 GMT"},
	} {
		onPipes(t, name+" holds back every request", func(w *testWeb) {
			c := w.client(Config{})
			w.serve(atFirst(status(429, header...)))
			wantReply(w.T, c, Request{URL: site, Once: true}, "!429")
			wantGet(w.T, c, site+"/other", "ok")
			if at, _ := w.seen(); at[1] != 90*time.Second {
				w.Errorf("requests at %v", at)
			}
		})
	}
	onPipes(t, "holds back the look at whether the host lives", func(w *testWeb) {
		c := w.client(Config{})
		w.serve(status(429, "Retry-After", "10"))
		for range failuresToProbe {
			wantReply(w.T, c, Request{URL: site, Once: true}, "!429")
		}
		if at, _ := w.seen(); len(at) != failuresToProbe+1 || at[failuresToProbe] != failuresToProbe*10*time.Second {
			w.Errorf("requests at %v", at)
		}
	})
	onPipes(t, "an hour is not waited for", func(w *testWeb) {
		w.serve(status(503, "Retry-After", "3600"))
		wantGet(w.T, w.client(Config{}), site, "!asks to be left alone for 1h")
		w.wantRequests(1)
	})
}

func TestDeadHostIsGivenUp(t *testing.T) {
	for name, c := range map[string]struct {
		handler  http.HandlerFunc
		dialErr  error
		attempts int // for 100 URLs
	}{
		"refuses connections": {dialErr: errors.New("connection refused"), attempts: 17},
		"drops packets":       {dialErr: os.ErrDeadlineExceeded, attempts: 5},
		"answers 503":         {handler: status(503), attempts: 17},
		"answers 500":         {handler: status(500), attempts: 17},
		"stalls":              {handler: stall, attempts: 5},
	} {
		onPipes(t, name, func(w *testWeb) {
			client := w.client(Config{})
			w.serve(c.handler)
			w.dialErr = c.dialErr
			for range 99 {
				wantGet(w.T, client, site, "!")
			}
			wantGet(w.T, client, site, "!not requested, as site.test keeps failing")
			if at, _ := w.seen(); max(len(at), len(w.dialled)) != c.attempts {
				w.Errorf("%d requests and %d dials, want %d", len(at), len(w.dialled), c.attempts)
			}

			w.serve(say("ok"))
			w.dialErr = nil
			wantGet(w.T, client, "http://other.test", "ok")
			time.Sleep(downPeriod)
			wantGet(w.T, client, site, "ok")
		})
	}
}

func TestFailingDatasetsAreNoDeadHost(t *testing.T) {
	for name, fault := range map[string]http.HandlerFunc{"500": status(500), "502": status(502), "cut off": midBody(hangUp)} {
		onLoopback(t, name, func(w *testWeb) {
			c := w.client(Config{})
			w.serve(route("/good", say("ok"), fault))
			wantGet(w.T, c, site+"/good", "ok")
			for range 100 {
				wantGet(w.T, c, site+"/bad", "!")
			}
			wantGet(w.T, c, site+"/good", "ok")
			if at, _ := w.seen(); len(at) < 102 || len(at) > 135 {
				w.Errorf("%d requests, want each dataset asked for and few of them again", len(at))
			}
		})
	}
}
