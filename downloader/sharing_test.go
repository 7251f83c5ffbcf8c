package downloader_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/namers"
)

func TestSourcesInOneFolderPruneOnlyTheirOwn(t *testing.T) {
	a, b := newSite(t, scanned("same", "a")), newSite(t, scanned("same", "b"))
	a.d.Prune, b.d.Prune, b.d.Dir = true, true, a.d.Dir
	a.run(counts{Added: 2})
	b.run(counts{Added: 2})
	b.Delete("same")
	b.run(counts{Unchanged: 1, Removed: 1})
	a.run(counts{Unchanged: 2})
	a.requireNames("a.xml", "b.xml", "same.xml")
}

func TestARenamedSourceKeepsItsFiles(t *testing.T) {
	s := newSite(t, scanned("1", "2", "3"))
	s.d.Prune = true
	s.run(counts{Added: 3})
	before := s.snap()
	s.d.Name = "new name"
	s.run(counts{Unchanged: 3})
	s.requireFetched(1)
	s.requireUntouched(before)
	if status := must(downloader.Status(s.d.Dir)); len(status) != 1 || status[0].Files != 3 {
		t.Errorf("status %+v, want the new name alone", status)
	}
}

func TestARecordOfTwoSourcesStaysWhileEitherListsIt(t *testing.T) {
	s := newSite(t, scanned("a", "b", "both"))
	as := func(name string, selects ...string) downloader.Task {
		s.d.Name, s.d.PruneExcluded, s.source.Selects = name, true, selects
		return downloader.Task{Downloader: s.d, Source: s.source}
	}
	for _, report := range downloader.RunAll(t.Context(), as("A", "a", "both"), as("B", "b")) {
		if report.Err != nil {
			t.Fatal(report.Err)
		}
	}
	s.requireNames("a.xml", "b.xml", "both.xml")

	as("A", "a", "both")
	s.run(counts{Unchanged: 2})
	as("B", "b")
	s.run(counts{Unchanged: 2})
	as("B", "b$")
	s.run(counts{Unchanged: 1, KeptForOthers: 1})
	s.requireNames("a.xml", "b.xml", "both.xml")

	as("A", "a")
	s.run(counts{Unchanged: 1, Removed: 1})
	s.requireNames("a.xml", "b.xml")
}

// overlapping returns a source that lists a catalog's records whose ID matches.
// The name is in the URL too, so that the server can tell who asks.
func (s *site) overlapping(name, selects string) downloader.Task {
	d := s.d
	d.Name = name
	return downloader.Task{Downloader: d, Source: collectors.Thredds{URL: s.url + "/thredds/catalog.xml?for=" + name, Selects: []string{selects}}}
}

// inOrder runs two sources at once, and answers the second only when the first
// has had all its records.
func (s *site) inOrder(first, second downloader.Task, records int) []*downloader.Report {
	release := make(chan struct{})
	first.Downloader.OnEvent = func(downloader.Event) {
		if records--; records == 0 {
			close(release)
		}
	}
	s.setIntercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Get("for") == second.Downloader.Name {
			<-release
		}
		return false
	})
	defer s.setIntercept(nil)
	return downloader.RunAll(s.Context(), first, second)
}

func TestASharedFileOutlastsItsOwnersListing(t *testing.T) {
	s := newSite(t, scanned("a", "both"))
	s.d.PruneExcluded = true
	share := func() snapshot {
		s.inOrder(s.overlapping("A", "a|both"), s.overlapping("B", "both"), 2)
		s.requireNames("a.xml", "both.xml")
		return s.snap()
	}

	before := share()
	s.inOrder(s.overlapping("A", "a"), s.overlapping("B", "both"), 1)
	s.requireUntouched(before)

	share()
	s.setIntercept(func(w http.ResponseWriter, r *http.Request) bool {
		down := r.URL.Query().Get("for") == "B"
		if down {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return down
	})
	if report := downloader.RunAll(t.Context(), s.overlapping("A", "a"), s.overlapping("B", "both"))[0]; report.KeptForOthers != 1 {
		t.Errorf("report %+v", report)
	}
	s.requireUntouched(before)

	share()
	s.inOrder(s.overlapping("A", "a"), s.overlapping("B", "a"), 1)
	s.requireNames("a.xml")
}

func TestARecordThatMovesBetweenSourcesKeepsItsFile(t *testing.T) {
	s := newSite(t, scanned("a", "b", "moves"))
	s.d.PruneExcluded = true
	s.inOrder(s.overlapping("A", "a|moves"), s.overlapping("B", "b"), 2)
	before := s.snap()
	s.inOrder(s.overlapping("A", "a"), s.overlapping("B", "b|moves"), 1)
	s.requireUntouched(before)
}

func TestSourcesThatRunInTurnChangeTheirChainWithoutATwin(t *testing.T) {
	s := newSite(t, scanned("x"))
	for _, s.d.Modifiers = range [][]downloader.Modifier{nil, {modifiers.ToISO19139}} {
		for _, s.d.Name = range []string{"A", "B"} {
			must(s.d.Run(t.Context(), s.source))
			s.requireNames("x.xml")
		}
	}
	requireText(t, s.snap()["x.xml"].Bytes, "<gmd:MD_Metadata")
}

func TestTwinsMergeWhenTheirChainsComeToAgree(t *testing.T) {
	s := newSite(t, scanned("x"))
	s.run(counts{Added: 1})
	before := s.snap()
	s.d.Name, s.d.Modifiers = "B", []downloader.Modifier{modifiers.ToISO19139}
	s.run(counts{Added: 1})
	s.d.Modifiers = nil
	s.run(counts{Unchanged: 1, Removed: 1})
	s.requireUntouched(before)
}

func TestUnknownChainsShareNothing(t *testing.T) {
	s := newSite(t, scanned("x"))
	for _, name := range []string{"A", "B", "A"} {
		s.d.Name, s.d.Namer = name, func(*downloader.Record) (string, error) { return name, nil }
		must(s.d.Run(t.Context(), s.source))
	}
	s.requireNames("A.xml", "B.xml")
}

func TestTwoFormsOfARecordGetTheSameNamesInEitherOrder(t *testing.T) {
	s := newSite(t, scanned("x"))
	var first []string
	for _, swap := range []bool{false, true} {
		s.d.Dir = t.TempDir()
		a, b := s.overlapping("A", "x"), s.overlapping("B", "x")
		if b.Downloader.Modifiers = []downloader.Modifier{modifiers.ToISO19139}; swap {
			a, b = b, a
		}
		s.inOrder(a, b, 1)
		files := s.snap()
		if first == nil {
			first = files.names()
		}
		if s.requireNames(first...); len(files) != 2 {
			t.Fatalf("files %v", files.names())
		}
		s.remove(".harvest")
		s.inOrder(b, a, 1)
		s.requireUntouched(files)
	}
}

func TestOneIdentifierInTwoCatalogsIsTwoRecords(t *testing.T) {
	oneHost := http.NewServeMux()
	var twoHosts []collectors.Collector
	for _, title := range []string{"tides", "winds"} {
		entry := sample.Entry{UUID: "1", Title: title}
		pycsw, geoNetwork := sample.NewPycsw(sample.PycswOptions{}), sample.NewGeoNetwork(sample.GeoNetworkOptions{ContextPath: "/" + title})
		pycsw.Put(entry)
		geoNetwork.Put(entry)
		oneHost.Handle("/"+title+"/", geoNetwork)
		twoHosts = append(twoHosts, collectors.CSW{URL: serve(t, pycsw)})
	}
	host := serve(t, oneHost)
	for name, sources := range map[string][]collectors.Collector{
		"two hosts":       twoHosts,
		"two GeoNetworks": {collectors.GeoNetwork{URL: host + "/tides"}, collectors.GeoNetwork{URL: host + "/winds"}},
		"two CSWs":        {collectors.CSW{URL: host + "/tides/srv/eng/csw"}, collectors.CSW{URL: host + "/winds/srv/eng/csw"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := downloader.XmlDownloader{Dir: t.TempDir()}
			downloader.RunAll(t.Context(), downloader.Task{Downloader: d, Source: sources[0]}, downloader.Task{Downloader: d, Source: sources[1]})
			first := snap(t, d.Dir)
			for _, source := range sources {
				must(d.Run(t.Context(), source))
			}
			if len(first) != 2 || !maps.Equal(first, snap(t, d.Dir)) {
				t.Errorf("first %v, then %v", first.names(), snap(t, d.Dir).names())
			}
		})
	}
}

func TestASourceCanReplaceAnother(t *testing.T) {
	for name, c := range map[string]struct {
		change       func(*downloader.XmlDownloader)
		first, later counts // with Replaces at once, and after a run without
		files        []string
	}{
		"same chain": {
			func(*downloader.XmlDownloader) {},
			counts{Unchanged: 2, Removed: 1}, counts{Unchanged: 2, Removed: 1}, []string{"a_1.xml", "a_2.xml"},
		},
		"new modifier": {
			func(d *downloader.XmlDownloader) { d.Modifiers = []downloader.Modifier{modifiers.ToISO19139} },
			counts{Updated: 2, Removed: 1}, counts{Updated: 2, Removed: 3}, []string{"a_1.xml", "a_2.xml"},
		},
		"new namer": {
			func(d *downloader.XmlDownloader) { d.Namer = namers.Basename },
			counts{Renamed: 2, Removed: 1}, counts{Unchanged: 2, Removed: 3}, []string{"1.xml", "2.xml"},
		},
	} {
		for when, want := range map[string]counts{"at once": c.first, "later": c.later} {
			t.Run(name+" "+when, func(t *testing.T) {
				s := newSite(t, scanned("a/1", "a/2", "a/gone"))
				s.d.Name, s.d.Prune = "old", true
				s.run(counts{Added: 3})
				s.Delete("a/gone")
				s.d.Name = "new"
				if c.change(&s.d); when == "later" {
					notices := must(s.d.Run(t.Context(), s.source)).Notices
					requireText(t, strings.Join(notices, " "), `"old"`, "--replaces")
				}
				s.d.Replaces = []string{"old"}
				for _, s.d.DryRun = range []bool{true, false} {
					if notices := s.run(want).Notices; len(notices) > 0 {
						t.Errorf("notices %q", notices)
					}
				}
				s.requireNames(c.files...)
				s.run(counts{Unchanged: 2})
				if status := must(downloader.Status(s.d.Dir)); len(status) != 1 {
					t.Errorf("status %+v, want the new source alone", status)
				}
			})
		}
	}
}

func TestARunningSourceCannotBeReplaced(t *testing.T) {
	s := newSite(t, scanned("a", "b"))
	a, b := s.overlapping("A", "a"), s.overlapping("B", "b")
	b.Downloader.Replaces = []string{"A"}
	reports := downloader.RunAll(t.Context(), a, b)
	requireText(t, reports[1].Reason, "part of this run")
	s.requireNames("a.xml")
}
