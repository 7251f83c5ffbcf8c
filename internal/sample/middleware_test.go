package sample

import (
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestMeter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		meter := NewMeter(Delay(time.Second, NewThredds(ThreddsOptions{})))
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() { get(meter, "/thredds/iso/a") })
		}
		wg.Wait()
		get(meter, "/thredds/")
		if total, iso, peak := meter.Total(), meter.Count("/iso/"), meter.Peak(); total != 4 || iso != 3 || peak != 3 {
			t.Errorf("total, ISO, peak = %d, %d, %d; want 4, 3, 3", total, iso, peak)
		}
		if meter.Reset(); meter.Total() != 0 || meter.Peak() != 0 {
			t.Errorf("after Reset: total %d, peak %d", meter.Total(), meter.Peak())
		}
	})
}

func TestEveryFaultSpoilsTheReply(t *testing.T) {
	for fault := range LoginPage + 1 {
		flaky := NewFlaky(FlakyOptions{Rate: 1, Faults: []Fault{fault}}, newTestThredds(ThreddsOptions{}))
		server := httptest.NewServer(flaky)
		defer server.Close()
		client := server.Client()
		arrives := func() bool {
			_, body, err := fetch(client, server.URL+bestWithParameters)
			return err == nil && strings.HasSuffix(body, "</gmi:MI_Metadata>\n")
		}
		if client.Timeout = 200 * time.Millisecond; arrives() {
			t.Errorf("fault %d: the record arrived", fault)
		}
		flaky.SetRate(0)
		if client.Timeout = 0; !arrives() {
			t.Errorf("fault %d: no record at rate 0", fault)
		}
	}
}
