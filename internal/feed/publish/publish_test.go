package publish_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/internal/sample"
)

func TestCatalogFollowsFolder(t *testing.T) {
	onEachCatalog(t, func(f *fixture) {
		f.Put(sample.Entry{UUID: "foreign"})
		f.add("a", "b")
		f.write("deep/c.XML", sample.Entry{UUID: "c"})
		f.writeBytes("index.html", []byte("<html></html>"))
		f.target.Prune = true
		f.publish(counts{Inserted: 3})
		f.wantRequests("fileIdentifier", 3)

		f.publish(counts{Unchanged: 3})
		f.wantNoWrite()

		f.write("a.xml", sample.Entry{UUID: "a", Title: "Edited"})
		f.remove("b.xml")
		f.publish(counts{Updated: 1, Withdrawn: 1, Unchanged: 1})
		f.wantRequests("fileIdentifier", 1)
		f.wantCatalog("a", "c", "foreign")
		f.wantTitle("a", "Edited")
		want := []publish.Change{
			{Action: publish.Updated, File: "a.xml", Identifier: "a"},
			{Action: publish.Withdrawn, File: "b.xml", Identifier: "b"},
		}
		if !slices.Equal(f.changes, want) {
			f.Errorf("changes %+v, want %+v", f.changes, want)
		}

		f.Delete("c")
		f.target.Full = true
		_, err := f.run(f.Context())
		f.must(err)
		f.wantCatalog("a", "c", "foreign")
	})
}

func TestUnchangedFileIsNotRead(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	f.add("a")
	f.publish(counts{Inserted: 1})
	f.add("a") // the same bytes at a later time, which the state must learn
	f.publish(counts{Unchanged: 1})

	f.writeBytes("a.xml", make([]byte, len(sample.Entry{UUID: "a"}.Record(0))))
	before := f.clock.Add(-time.Minute)
	f.must(os.Chtimes(f.path("a.xml"), before, before))
	f.publish(counts{Unchanged: 1})
}

func TestCopiedFolderAndRenamedFileSendNothing(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	f.add("a", "b")
	f.publish(counts{Inserted: 2})

	f.dir = f.snapshot()
	f.must(os.Rename(f.path("b.xml"), f.path("renamed.xml")))
	f.target.URL += "/?service=CSW&request=GetCapabilities"
	f.target.Prune = true
	for range 3 { // past a rewrite of the journal
		f.add("a")
		f.publish(counts{Unchanged: 2})
		f.wantNoWrite()
	}
	state, err := os.ReadFile(f.stateFile())
	f.must(err)
	if lines := bytes.Count(state, []byte("\n")); lines > 4 {
		t.Errorf("the state of 2 records has grown to %d lines", lines)
	}
}

func TestTargetsKeepSeparateStateWithoutCredentials(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	bare := f.target.URL
	f.target.URL = strings.Replace(bare, "//", "//editor:"+password+"@", 1) + "?key=" + password
	f.add("a")
	report := f.publish(counts{Inserted: 1})
	state, err := os.ReadFile(f.stateFile())
	f.must(err)
	if report.Target != bare || bytes.Contains(state, []byte(password)) {
		t.Errorf("target %q and state %q, want no credentials", report.Target, state)
	}
	f.target.URL = bare + "/other"
	f.publish(counts{Updated: 1})
}

func TestDryRunShowsThePlanAndChangesNothing(t *testing.T) {
	onEachCatalog(t, func(f *fixture) {
		f.add("a", "b", "c")
		f.target.DryRun, f.target.Prune = true, true
		f.publish(counts{Inserted: 3})
		if _, err := os.Stat(f.path(".harvest")); !errors.Is(err, fs.ErrNotExist) {
			f.Fatalf("a dry run made the state folder (%v)", err)
		}
		f.target.DryRun = false
		f.publish(counts{Inserted: 3})

		f.write("a.xml", sample.Entry{UUID: "a", Revision: 1})
		f.remove("b.xml")
		f.add("d")
		want := counts{Inserted: 1, Updated: 1, Unchanged: 1, Withdrawn: 1}
		f.target.DryRun = true
		f.publish(want)
		f.wantRequests("", 0)
		f.target.DryRun = false
		f.publish(want)
	})
}

func TestInterruptedRunResumes(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{Unbranded: true})
	f.addMany(120)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	remains := make(chan string, 1)
	f.target.Network.Workers = 1
	f.on("csw:Insert", func(w http.ResponseWriter, r *http.Request) {
		if f.count("csw:Insert") < 3 {
			f.ServeHTTP(w, r)
			return
		}
		remains <- f.snapshot()
		cancel()
		<-r.Context().Done()
	})
	report, err := f.run(ctx)
	if !errors.Is(err, context.Canceled) || report.Inserted != 100 || report.Failed != 0 {
		t.Fatalf("got %+v and %v, want 100 inserted and a cancellation", report, err)
	}
	f.behave()
	f.dir = <-remains
	f.publish(counts{Inserted: 20, Unchanged: 100})
	f.wantRequests("csw:Insert", 1)
}

func TestUpdateOfUnknownOutcomeIsNotTrusted(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	f.write("a.xml", sample.Entry{UUID: "a", Title: "First"})
	f.publish(counts{Inserted: 1})

	f.write("a.xml", sample.Entry{UUID: "a", Title: "Second"})
	f.on("csw:Update", f.loseReply)
	f.publish(counts{Failed: 1})

	f.behave()
	f.write("a.xml", sample.Entry{UUID: "a", Title: "First"})
	f.publish(counts{Updated: 1})
	f.wantTitle("a", "First")
}

func TestRecordsWithoutAnIdentifierOfTheirOwn(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	f.write("owner.xml", sample.Entry{UUID: "x", Title: "Owner"})
	f.publish(counts{Inserted: 1})

	f.write("copy.xml", sample.Entry{UUID: "x", Title: "Copy"})
	f.write("twin1.xml", sample.Entry{UUID: "y"})
	f.write("twin2.xml", sample.Entry{UUID: "y"})
	f.writeBytes("nameless.xml", withoutIdentifier())
	f.publish(counts{Unchanged: 1, Failed: 4})
	f.wantNoWrite()
	f.wantFailure("copy.xml", "owner.xml has the same identifier")
	f.wantFailure("twin1.xml", "twin2.xml has the same identifier")
	f.wantFailure("twin2.xml", "twin1.xml has the same identifier")
	f.wantFailure("nameless.xml", "no identifier")

	f.writeBytes("owner.xml", []byte("<broken"))
	f.publish(counts{Failed: 5})
	f.write("owner.xml", sample.Entry{UUID: "x", Title: "Still the owner"})
	f.publish(counts{Updated: 1, Failed: 4})
	f.wantTitle("x", "Still the owner")
}

func withoutIdentifier() []byte {
	return bytes.ReplaceAll(sample.Entry{UUID: "blank-me"}.Record(0), []byte("blank-me"), nil)
}

func TestCatalogThatIsDownStopsTheRun(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	f.add(strings.Split("abcdefghij", "")...)
	f.on("", answer(http.StatusServiceUnavailable, ""))
	f.target.Network.Workers = 1
	if report, err := f.run(t.Context()); fetch.Status(err) == 0 && !fetch.Unreachable(err) || report.Failed != 4 {
		t.Fatalf("got %+v and %v, want an outage after 4 failures", report, err)
	}
	f.behave()
	f.publish(counts{Inserted: 10})
}

func TestFolderThatCannotBeUsed(t *testing.T) {
	f := pycsw(t, sample.PycswOptions{})
	other, err := disk.Lock(f.dir)
	f.must(err)
	defer other.Close()
	f.stops("another harvest")

	f.dir = f.path("mistyped")
	f.stops("cannot read the folder")
}

func TestValidate(t *testing.T) {
	const url = "http://catalog.invalid/geonetwork"
	for words, target := range map[string]publish.Target{
		"http":           {Kind: publish.CSW, URL: "ftp://catalog.invalid"},
		"workers":        {Kind: publish.CSW, URL: url, Network: fetch.Settings{Workers: -1}},
		"for GeoNetwork": {Kind: publish.CSW, URL: url, Public: true},
		"needs a user":   {Kind: publish.GeoNetwork, URL: url},
		`kind "ckan"`:    {Kind: "ckan", URL: url},
	} {
		if err := target.Validate(); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%+v: got %v, want an error with %q", target, err, words)
		}
	}
	if err := (publish.Target{Kind: publish.GeoNetwork, URL: "http://me:pw@catalog.invalid"}).Validate(); err != nil {
		t.Errorf("a user in the URL: %v", err)
	}
}
