package downloader_test

import (
	"testing"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/modifiers"
)

func TestWithdrawnRecordsGoOnlyWhenAskedAndCertain(t *testing.T) {
	s := newSite(t, scanned("a/1", "a/2", "b/1"))
	s.write("theirs.xml", sample.Entry{UUID: "theirs"}.Record(0))
	s.run(counts{Added: 3})
	before := s.snap()
	s.Delete("a/2")
	s.run(counts{Unchanged: 2, Withdrawn: 1})

	s.d.ForcePrune = true
	s.answer("/b/catalog", 503, "")
	requireText(t, s.run(counts{Unchanged: 1, Failed: 1}).Notices[0], "nothing was removed")
	s.setIntercept(nil)
	s.d.Limit = 1
	s.run(counts{Unchanged: 1})
	s.requireUntouched(before)

	s.d.Limit = 0
	s.run(counts{Unchanged: 2, Removed: 1})
	s.requireNames("a_1.xml", "b_1.xml", "theirs.xml")
}

func TestPruningRefusesWhatLooksLikeAFault(t *testing.T) {
	for name, c := range map[string]struct {
		had, left int
		refusal   string
	}{
		"half":            {12, 6, ""},
		"more than half":  {12, 5, "7 of 12"},
		"a small source":  {10, 1, ""},
		"an empty server": {2, 0, "empty"},
	} {
		t.Run(name, func(t *testing.T) {
			datasets, lost := sample.Scan("a", c.had), c.had-c.left
			s := newSite(t, datasets)
			s.d.Prune, s.d.PruneDelay = true, -1
			s.run(counts{Added: c.had})
			for _, dataset := range datasets[:lost] {
				s.Delete(dataset.Path)
			}
			if c.refusal != "" {
				report := s.run(counts{Unchanged: c.left, Withdrawn: lost})
				requireText(t, report.Problems[0], c.refusal, "--force-prune")
				if report.Err == nil {
					t.Error("a refusal passed for success")
				}
				s.d.ForcePrune = true
			}
			s.run(counts{Unchanged: c.left, Removed: lost})
		})
	}
}

func TestNarrowingAFilterIsNotWithdrawal(t *testing.T) {
	for name, narrow := range map[string]func(*collectors.Thredds){
		"select": func(s *collectors.Thredds) { s.Selects = []string{"top"} },
		"skip":   func(s *collectors.Thredds) { s.Skips = []string{"sub"} },
		"depth":  func(s *collectors.Thredds) { s.Depth = new(0) },
		"before": func(s *collectors.Thredds) { s.Before = time.Date(2024, 1, 3, 0, 0, 0, 0, time.UTC) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, scanned("top1", "top2", "sub/1", "sub/deep/2"))
			s.d.Prune = true
			s.run(counts{Added: 4})
			wide := s.source
			narrow(&s.source)
			s.Delete("top2")
			s.run(counts{Unchanged: 1, Removed: 1, Excluded: 2})
			s.Delete("sub/1")
			s.run(counts{Unchanged: 1, Excluded: 2})

			s.source = wide
			s.run(counts{Unchanged: 2, Removed: 1})
			narrow(&s.source)
			s.d.PruneExcluded = true
			s.run(counts{Unchanged: 1, Removed: 1})
			s.requireNames("top1.xml")
		})
	}
}

func TestARecordThatMovesOutOfTheDatesIsNotWithdrawn(t *testing.T) {
	datasets := scanned("1", "2")
	s := newSite(t, datasets)
	s.d.Prune, s.source.Before = true, time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	s.run(counts{Added: 2})
	datasets[1].Modified = time.Now()
	s.Put(datasets[1])
	s.run(counts{Unchanged: 1, Excluded: 1})
}

func TestASearchIsNotWithdrawal(t *testing.T) {
	server := sample.NewGeoNetwork(sample.GeoNetworkOptions{})
	server.Put(sample.Entry{UUID: "1", Title: "Quokka sightings"}, sample.Entry{UUID: "2", Title: "Tides"})
	source, d := collectors.GeoNetwork{URL: serve(t, server) + "/geonetwork"}, downloader.XmlDownloader{Dir: t.TempDir(), Prune: true}
	must(d.Run(t.Context(), source))
	source.Query = "quokka"
	for range 2 {
		if got := countsOf(must(d.Run(t.Context(), source))); got != (counts{Unchanged: 1, Excluded: 1}) {
			t.Errorf("got %+v", got)
		}
	}
}

func TestTheFileOfADroppedRecordGoesWithPrune(t *testing.T) {
	s := newSite(t, scanned("1", "2", "3"))
	s.run(counts{Added: 3})
	s.d.Modifiers = []downloader.Modifier{must(modifiers.Drop("/*/gmd:fileIdentifier/*[. = '2']"))}
	if report := s.run(counts{Unchanged: 2, Dropped: 1}); report.DroppedFiles != 1 {
		t.Errorf("%d dropped files are reported, want 1", report.DroppedFiles)
	}
	s.d.Prune = true
	s.run(counts{Unchanged: 2, Dropped: 1, Removed: 1})
	s.requireNames("1.xml", "3.xml")
	s.run(counts{Unchanged: 2, Dropped: 1})
	s.requireFetched(1)
}

func TestPruningSparesAnotherRecordPutInAFilesPlace(t *testing.T) {
	s := newSite(t, scanned("1", "2"))
	s.d.Prune = true
	s.run(counts{Added: 2})
	s.write("2.xml", sample.Entry{UUID: "theirs"}.Record(0))
	before := s.snap()
	s.Delete("2")
	s.run(counts{Unchanged: 1})
	s.requireUntouched(before)
}

func TestADroppedRecordThatIsWantedAgainButFailsKeepsItsFile(t *testing.T) {
	s := newSite(t, scanned("1", "2"))
	s.run(counts{Added: 2})
	before := s.snap()
	s.d.Modifiers = []downloader.Modifier{must(modifiers.Drop("/*/gmd:fileIdentifier/*[. = '2']"))}
	s.run(counts{Unchanged: 1, Dropped: 1})
	s.d.Modifiers, s.d.Prune = nil, true
	s.answer("/iso/2", 503, "")
	s.run(counts{Unchanged: 1, Failed: 1})
	s.requireUntouched(before)
}
