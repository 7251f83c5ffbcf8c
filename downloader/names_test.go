package downloader_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/namers"
)

// holdBack makes the server answer for one record only after the others have
// been handled, or at least served.
func (s *site) holdBack(path string, others int, untilStored bool) {
	release := make(chan struct{})
	var done atomic.Int64
	count := func() {
		if done.Add(1) == int64(others) {
			close(release)
		}
	}
	if s.d.OnEvent = nil; untilStored {
		s.d.OnEvent = func(downloader.Event) { count() }
	}
	s.setIntercept(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/iso/"+path) {
			<-release
		} else if strings.Contains(r.URL.Path, "/iso/") && !untilStored {
			defer count()
		}
		s.Thredds.ServeHTTP(w, r)
		return true
	})
}

func (s *site) identifiers() map[string]string {
	byName := map[string]string{}
	for name, file := range s.snap() {
		byName[name] = file.Identifier
	}
	return byName
}

func TestCollidingNamesDoNotDependOnTheOrderOfReplies(t *testing.T) {
	s := newSite(t, scanned("a/Best", "b/best"))
	s.d.Namer = namers.Basename
	var first map[string]string
	for _, c := range []struct {
		last        string
		untilStored bool
	}{{"a/Best", false}, {"b/best", false}, {"a/Best", true}, {"b/best", true}} {
		s.d.Dir = t.TempDir()
		s.holdBack(c.last, 1, c.untilStored)
		s.run(counts{Added: 2})
		if got := s.identifiers(); first == nil {
			first = got
		} else if !maps.Equal(got, first) {
			t.Errorf("%+v gave %v, not %v", c, got, first)
		}
	}
	if names := slices.Sorted(maps.Keys(first)); len(names) != 2 || !strings.HasPrefix(names[0], "Best-") || !strings.HasPrefix(names[1], "best-") {
		t.Errorf("names %v, want both with a suffix", names)
	}
}

func TestARecordKeepsItsName(t *testing.T) {
	s := newSite(t, scanned("b/Best"))
	s.d.Namer, s.d.Prune = namers.Basename, true
	s.run(counts{Added: 1})
	s.Put(scanned("a/Best")...)
	s.run(counts{Added: 1, Unchanged: 1})
	names := s.identifiers()
	if names["Best.xml"] != "b/Best" {
		t.Fatalf("the newcomer took the name: %v", names)
	}
	s.Delete("b/Best")
	s.edit("a/Best", true)
	s.run(counts{Updated: 1, Removed: 1})
	if delete(names, "Best.xml"); !maps.Equal(s.identifiers(), names) {
		t.Errorf("got %v, want %v", s.identifiers(), names)
	}
}

func TestASuccessorGetsTheNameOfAPrunedRecord(t *testing.T) {
	s := newSite(t, scanned("a/data"))
	s.d.Prune, s.d.Namer = true, namers.Basename
	s.run(counts{Added: 1})
	s.Delete("a/data")
	s.Put(scanned("b/data")...)
	for _, s.d.DryRun = range []bool{true, false} {
		var last string
		s.d.OnEvent = func(event downloader.Event) { last = event.File }
		if s.run(counts{Added: 1, Removed: 1}); last != "data.xml" {
			t.Errorf("with DryRun %v the record ends as %s", s.d.DryRun, last)
		}
	}
	s.requireNames("data.xml")
}

func TestAChangeOfLetterCaseLeavesNoTwin(t *testing.T) {
	s := newSite(t, scanned("Name"))
	s.run(counts{Added: 1})
	s.d.Namer = must(namers.Template("{{lower .ID}}", nil))
	s.run(counts{Renamed: 1})
	if names := s.snap().names(); len(names) != 1 || !strings.EqualFold(names[0], "name.xml") {
		t.Errorf("files %v", names)
	}
}

func TestFilesOfOtherToolsAreTakenOverOrLeftAlone(t *testing.T) {
	s := newSite(t, scanned("same", "other"))
	s.d.Namer, s.d.Prune = namers.ID, true
	s.write("same.iso.xml", sample.Entry{UUID: "same"}.Record(0))
	s.write("other.iso.xml", sample.Entry{UUID: "something else"}.Record(0))
	theirs := s.snap()["other.iso.xml"]
	s.run(counts{Added: 1, Updated: 1})
	requireText(t, s.snap()["same.iso.xml"].Bytes, "UnidataDD2MI")

	s.Delete("other")
	s.run(counts{Unchanged: 1, Removed: 1})
	s.requireNames("other.iso.xml", "same.iso.xml")
	if s.snap()["other.iso.xml"] != theirs {
		t.Error("their file changed")
	}
}

func TestAFileThatTwoRecordsCouldClaimGoesToNeitherFirst(t *testing.T) {
	datasets := scanned("a/Best", "b/Best")
	datasets[0].Identifier, datasets[1].Identifier = "product", "product"
	s := newSite(t, datasets)
	s.d.Namer = namers.Basename
	s.run(counts{Added: 2})
	fresh := s.snap()
	for _, last := range []string{"a/Best", "b/Best"} {
		s.d.Dir = t.TempDir()
		s.write("Best.xml", sample.Entry{UUID: "product"}.Record(0))
		s.holdBack(last, 1, true)
		s.run(counts{Added: 1, Updated: 1})
		s.requireNames(fresh.names()...)
	}
}

func TestANewNamerReachesARecordThatWasDroppedMeanwhile(t *testing.T) {
	s := newSite(t, scanned("a/1"))
	s.run(counts{Added: 1})
	var drops atomic.Bool
	s.d.Namer, s.d.Full = namers.Basename, true
	s.d.Revision, s.d.Modifiers = "1", []downloader.Modifier{func(*downloader.Record) error {
		if drops.Load() {
			return downloader.Drop("not tonight")
		}
		return nil
	}}
	drops.Store(true)
	s.run(counts{Dropped: 1})
	drops.Store(false)
	s.run(counts{Renamed: 1})
	s.requireNames("1.xml")
}

func TestUniqueKeepsTheSameRecordWhateverTheOrder(t *testing.T) {
	datasets := scanned("1", "2", "3", "alone")
	for i := range 3 {
		datasets[i].Identifier = "product"
	}
	s := newSite(t, datasets)
	if report := s.run(counts{Added: 4}); report.SharedID != 3 {
		t.Errorf("%d shared identifiers are reported, want 3", report.SharedID)
	}

	s.d.Modifiers, s.d.Prune = []downloader.Modifier{modifiers.Unique}, true
	s.run(counts{Unchanged: 2, Dropped: 2, Removed: 2})
	kept := s.snap().names()
	for _, last := range []string{"1", "2", "3"} {
		s.d.Dir = t.TempDir()
		s.holdBack(last, 3, false)
		s.run(counts{Added: 2, Dropped: 2})
		s.requireNames(kept...)
	}
	s.setIntercept(nil)
	s.run(counts{Unchanged: 2, Dropped: 2})
	s.requireFetched(1)

	s.Delete(strings.TrimSuffix(kept[0], ".xml"))
	s.run(counts{Updated: 1, Unchanged: 1, Dropped: 1})
	s.requireNames(kept...)
}

func TestSourcesOfOneRunShareLimitsAndSurviveEachOther(t *testing.T) {
	server := sample.NewThredds(sample.ThreddsOptions{})
	server.Put(append(sample.Scan("a", 10), sample.Scan("b", 10)...)...)
	meter := sample.NewMeter(sample.Delay(2*time.Millisecond, server))
	base := serve(t, meter) + "/thredds/catalog/"
	d := downloader.XmlDownloader{Dir: t.TempDir(), Namer: namers.Basename, Network: collectors.Network{Workers: 2}}
	var tasks []downloader.Task
	for _, dir := range []string{"a", "b", "absent"} {
		tasks = append(tasks, downloader.Task{Downloader: d, Source: collectors.Thredds{URL: base + dir + "/catalog.xml"}})
	}
	reports := downloader.RunAll(t.Context(), tasks...)
	if reports[0].Added != 10 || reports[1].Added != 10 || reports[2].Outcome != downloader.Nothing || len(snap(t, d.Dir)) != 20 {
		t.Errorf("reports %+v, %+v, %+v", reports[0], reports[1], reports[2])
	}
	if meter.Peak() > 2 {
		t.Errorf("%d requests were in flight, want 2 at most", meter.Peak())
	}
}
