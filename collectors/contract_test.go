package collectors_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/sample"
)

const contractRecords = 24

// contractor is a collector, and a server on which it should find contractRecords.
type contractor struct {
	server http.Handler
	at     func(host string) collectors.Collector
}

func contractors() map[string]contractor {
	var datasets []sample.Dataset
	var files []sample.File
	for _, dir := range []string{"a", "a/b c", "d#1;ø+", "e"} {
		datasets = append(datasets, sample.Scan(dir, contractRecords/4)...)
		files = append(files, sample.Files(dir, contractRecords/4)...)
	}
	entries := sample.Entries(contractRecords)
	thredds := func(host string) collectors.Collector { return collectors.Thredds{URL: host + "/thredds/"} }
	all := map[string]contractor{
		"THREDDS 4": {threddsServer(4, datasets...), thredds},
		"THREDDS 5": {threddsServer(5, datasets...), thredds},
		"CSW": {pycswWith(sample.PycswOptions{PageCap: 5}, entries...),
			func(host string) collectors.Collector { return collectors.CSW{URL: host + "/csw"} }},
		"WAF": {folderServer(sample.Apache, files...),
			func(host string) collectors.Collector { return collectors.WAF{URL: host + "/waf/"} }},
		"URLs": {folderServer(sample.Apache, sample.Files("", contractRecords)...), func(host string) collectors.Collector {
			var urls collectors.URLs
			for _, file := range sample.Files("", contractRecords) {
				urls = append(urls, host+"/waf/"+file.Path, host+"/waf/"+file.Path+"#again")
			}
			return urls
		}},
	}
	for _, version := range geoNetworkVersions {
		server := sample.NewGeoNetwork(sample.GeoNetworkOptions{Version: version, Username: "ann", Password: "s3cret"})
		server.Put(entries...)
		all["GeoNetwork "+string(version)] = contractor{
			server,
			func(host string) collectors.Collector { return collectors.GeoNetwork{URL: host + "/geonetwork"} },
		}
	}
	return all
}

func TestCollectorContract(t *testing.T) {
	for name, c := range contractors() {
		t.Run(name, func(t *testing.T) {
			var dead atomic.Bool
			host, _ := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if dead.Load() {
					panic(http.ErrAbortHandler)
				}
				c.server.ServeHTTP(w, r)
			}))
			collector := c.at(strings.Replace(host, "//", "//ann:s3cret@", 1))
			t.Run("stops", func(t *testing.T) { testStopping(t, collector) })
			t.Run("lists", func(t *testing.T) { testListing(t, collector) })
			t.Run("dead server", func(t *testing.T) {
				dead.Store(true)
				run := listCatalog(t, collector)
				if len(run.refs) > 0 { // a plain list needs no server until its records do
					run.errs = append(run.errs, fetchRecord(t, collector, run.refs[0]))
				}
				run.wantError(t, host)
				wantNoSecret(t, fmt.Sprint(run.errs))
			})
		})
	}
}

func testListing(t *testing.T, collector collectors.Collector) {
	run, again := listCatalog(t, collector), listCatalogWith(t, collector, collectors.Network{Workers: 1})
	keys := keysOf(run.refs)
	if len(run.errs) > 0 || len(run.refs) != contractRecords || len(keys) != contractRecords || keys[0] == "" {
		t.Fatalf("%d records with the keys %q and errors %v", len(run.refs), keys, run.errs)
	}
	if !slices.Equal(keys, keysOf(again.refs)) {
		t.Errorf("the keys changed from %q to %q", keys, keysOf(again.refs))
	}
	var groups []string
	for _, ref := range run.refs {
		if err := fetchRecord(t, collector, ref); err != nil || ref.FileName == "" {
			t.Errorf("the record named %q: %v", ref.FileName, err)
		}
		wantNoSecret(t, fmt.Sprint(ref.URL, ref.Key, ref.Group, ref.Access))
		groups = append(groups, ref.Group)
	}
	if groups = slices.Compact(groups); len(groups) != len(slices.Compact(slices.Sorted(slices.Values(groups)))) {
		t.Errorf("groups are not together: %q", groups)
	}
	source, _ := collector.Describe()
	wantNoSecret(t, fmt.Sprint(source.Name, source.Filter, run.decisions))
}

func testStopping(t *testing.T, collector collectors.Collector) {
	before := goleak.IgnoreCurrent()
	for _, err := range collectors.Collect(t.Context(), collector, collectors.Network{}) {
		if err != nil {
			t.Error(err)
		}
		break
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range collectors.Collect(ctx, collector, collectors.Network{}) {
		errs = append(errs, err)
		cancel()
	}
	if len(errs) != 2 || errs[0] != nil || !errors.Is(errs[1], context.Canceled) {
		t.Errorf("a cancelled listing gave %v, want one record and the context's error", errs)
	}

	// The pattern engine keeps one clock for the process. A busy machine may need
	// longer to close connections than goleak waits at a time.
	clock := goleak.IgnoreAnyFunction("github.com/dlclark/regexp2/v2.runClock")
	for tries := 0; tries < 20 && goleak.Find(before, clock) != nil; tries++ {
	}
	goleak.VerifyNone(t, before, clock)
}

func fetchRecord(t *testing.T, collector collectors.Collector, ref collectors.Ref) error {
	session, err := new(collectors.Pool).Open(collector, collectors.Network{Retries: -1})
	if err != nil {
		return err
	}
	defer session.Close()
	_, err = session.Fetch(t.Context(), ref.URL, collectors.Validators{}, func(body []byte) error {
		if _, isCSW := collector.(collectors.CSW); isCSW && strings.Contains(string(body), ref.ID) {
			return nil // GetRecordById wraps the record
		}
		_, err := iso.Parse(body, 0)
		return err
	})
	return err
}

// keysOf returns the distinct keys, sorted.
func keysOf(refs []collectors.Ref) (keys []string) {
	for _, ref := range refs {
		keys = append(keys, ref.Key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func wantNoSecret(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(text, "s3cret") {
		t.Errorf("the password is in %s", text)
	}
}
