package collectors_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/cf"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/namers"
)

var asSeries = collectors.Thredds{Series: true}

const seriesFile = "sst_YYYY_MM_sst_YYYYMMDD.nc.xml"

func monthlyFolders(dir string, days int) []sample.Dataset {
	return sample.Days(dir, "/2006/01/sst_20060102.nc", days)
}

func TestSeriesThroughTheNights(t *testing.T) {
	for _, service := range []sample.ISOService{sample.ISOUnlisted, sample.ISOEnabled} {
		days := monthlyFolders("sst", 401)
		site := newDataSite(t, service, days[:400]...)
		site.Put(sample.Dataset{Path: "buoys/44005.nc"}, sample.Dataset{Path: "buoys/44007.nc"}, sample.Dataset{Path: "survey_2019.nc"})
		_, files := site.harvest(asSeries, downloader.Complete)
		wantFiles(t, files, "buoys_44005.nc.xml", "buoys_44007.nc.xml", seriesFile, "survey_2019.nc.xml")
		wantTexts(t, files[seriesFile], `codeListValue="series"`, "400 files", ">2024-01-01T00:00:00Z</gml:begin", ">2025-02-03T00:00:00Z</gml:end", "/thredds/catalog/sst/catalog.html<")
		if n := site.meter.Count("/sst_"); n != 6 || strings.Contains(files["survey_2019.nc.xml"], builtMark) != (service == sample.ISOUnlisted) {
			t.Errorf("%d requests for the series, want 6; or the lone file came the wrong way", n)
		}
		identifier := parseISO(t, []byte(files[seriesFile])).Identifier

		site.Put(days[400])
		site.Delete(days[0].Path)
		report, files := site.harvest(asSeries, downloader.Complete)
		wantTexts(t, files[seriesFile], ">"+identifier+"<", ">2024-01-02T00:00:00Z</gml:begin", ">2025-02-04T00:00:00Z</gml:end")
		if report.Updated != 1 || report.Added != 0 {
			t.Errorf("%d updated and %d added, want only the series updated", report.Updated, report.Added)
		}

		for _, d := range days[:400] {
			site.Delete(d.Path)
		}
		_, files = site.harvest(asSeries, downloader.Complete)
		wantTexts(t, files[seriesFile], ">"+identifier+"<", `codeListValue="series"`, "one file")
		if len(files) != 4 {
			t.Errorf("%d files when the series is down to one, want 4", len(files))
		}
	}
}

func TestTheVersionOfASeriesMovesWithAnyFile(t *testing.T) {
	days := monthlyFolders("sst", 70)
	site := newDataSite(t, sample.ISOUnlisted, days...)
	version := func() string { return listCatalog(t, collectors.Thredds{URL: site.url, Series: true}).refs[0].Version }
	before := version()
	if before == "" || version() != before {
		t.Fatalf("the version %q is not steady", before)
	}
	days[40].Size *= 2
	if site.Put(days[40]); version() == before {
		t.Error("the version missed a change in the middle")
	}
}

func TestASeriesDoesNotShrinkOnABadNight(t *testing.T) {
	site := newDataSite(t, sample.ISOUnlisted, append(monthlyFolders("sst", 400), monthlyFolders("other", 40)...)...)
	site.mirror.Prune = true
	_, before := site.harvest(asSeries, downloader.Complete)
	for _, part := range []string{"/sst/2025/catalog", "/sst/2024/01/catalog", "/sst/2024/06/catalog", "/sst/catalog", "sst_20250203.nc.dods"} {
		site.broken.Store(&part)
		if report, files := site.harvest(asSeries, downloader.Partial); !maps.Equal(files, before) || report.Unchanged != 1 {
			t.Errorf("when %s fails, the records change, or the other series is held up: %+v", part, report)
		}
	}
}

func TestFilesThatDifferAreAllRead(t *testing.T) {
	site := newDataSite(t, sample.ISOUnlisted, monthlyFolders("sst", 40)...)
	site.content = func(d sample.Dataset) *sample.DAPDataset {
		box := cf.Box{West: 170, East: 171, South: 0, North: 1}
		if strings.Contains(d.Path, "0115") {
			box = cf.Box{West: -175, East: -174, South: -9, North: -8}
		} else if strings.Contains(d.Path, "/02/") {
			box.North = 2
		}
		return sample.DAPGrid(nil, box, d.Modified, 1)
	}
	_, files := site.harvest(asSeries, downloader.Complete)
	if box := parseISO(t, []byte(files[seriesFile])).Boxes[0]; box.West+" "+box.East+" "+box.South+" "+box.North != "170 -174 -9 2" || site.meter.Count("dodsC") != 120 {
		t.Errorf("the box is %+v after %d requests", box, site.meter.Count("dodsC"))
	}
}

func TestALoneFileHandsItsRecordToItsSeries(t *testing.T) {
	days := monthlyFolders("sst", 2)
	for _, tt := range []struct {
		namer downloader.Namer
		want  string
	}{{nil, "sst_2024_01_sst_20240101.nc.xml"}, {namers.Basename, "sst_YYYYMMDD.nc.xml"}} {
		site := newDataSite(t, sample.ISOUnlisted, days[0])
		site.mirror.Namer = tt.namer
		site.harvest(asSeries, downloader.Complete)
		site.Put(days[1])
		_, files := site.harvest(asSeries, downloader.Complete)
		wantFiles(t, files, tt.want)
		wantTexts(t, files[tt.want], "2 files")
	}
}

func TestTheRecordsOfSingleFilesGoOnlyByPruning(t *testing.T) {
	site := newDataSite(t, sample.ISOUnlisted, monthlyFolders("sst", 20)...)
	site.harvest(building, downloader.Complete)
	if _, files := site.harvest(asSeries, downloader.Complete); len(files) != 21 {
		t.Errorf("%d files, want the series and the 20 records that it replaces", len(files))
	}
	site.mirror.ForcePrune = true
	_, files := site.harvest(asSeries, downloader.Complete)
	wantFiles(t, files, seriesFile)
}

func TestASeriesWithoutOPeNDAPIsMadeFromISORecords(t *testing.T) {
	site := newDataSite(t, sample.ISOEnabled, monthlyFolders("sst", 20)...)
	server := *site.handler.Load()
	site.handler.Store(new(http.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		server.ServeHTTP(reply, r)
		w.Write(regexp.MustCompile(`<service name="odap".*`).ReplaceAll(reply.Body.Bytes(), nil))
	}))))
	_, files := site.harvest(asSeries, downloader.Complete)
	wantFiles(t, files, seriesFile)
	wantTexts(t, files[seriesFile], "its ISO service", "westBoundLongitude", "beginPosition")
}
