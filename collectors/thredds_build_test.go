package collectors_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/antchfx/xmlquery"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/cf"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/namers"
)

// dataSite is a THREDDS server with OPeNDAP, and a folder to harvest it into.
type dataSite struct {
	*sample.Thredds
	t       *testing.T
	url     string
	meter   *sample.Meter
	content func(sample.Dataset) *sample.DAPDataset
	handler atomic.Pointer[http.Handler]
	broken  atomic.Pointer[string] // requests whose path has this fail
	mirror  downloader.XmlDownloader
}

func newDataSite(t *testing.T, service sample.ISOService, datasets ...sample.Dataset) *dataSite {
	s := &dataSite{t: t, content: sample.DailyGrid, mirror: downloader.XmlDownloader{Dir: t.TempDir(), Network: collectors.Network{Retries: -1}}}
	s.restart(service, datasets)
	s.url, s.meter = serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if part := s.broken.Load(); part != nil && strings.Contains(r.URL.Path, *part) {
			http.Error(w, "busy", http.StatusServiceUnavailable)
			return
		}
		(*s.handler.Load()).ServeHTTP(w, r)
	}))
	s.url += "/thredds/catalog/catalog.xml"
	return s
}

func (s *dataSite) restart(service sample.ISOService, datasets []sample.Dataset) {
	s.Thredds = sample.NewThredds(sample.ThreddsOptions{ISO: service})
	s.Put(datasets...)
	s.handler.Store(new(s.WithData(func(d sample.Dataset) *sample.DAPDataset { return s.content(d) })))
}

// harvest runs once, and returns the report and the folder's records by name.
func (s *dataSite) harvest(source collectors.Thredds, want downloader.Outcome) (*downloader.Report, map[string]string) {
	s.t.Helper()
	s.meter.Reset()
	source.URL = s.url
	report, err := s.mirror.Run(s.t.Context(), source)
	if report.Outcome != want {
		s.t.Fatalf("the run is %s, want %s: %v", report.Outcome, want, err)
	}
	files := map[string]string{}
	paths, _ := filepath.Glob(filepath.Join(s.mirror.Dir, "*.xml"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			s.t.Fatal(err)
		}
		files[filepath.Base(path)] = string(data)
	}
	return report, files
}

func wantFiles(t *testing.T, files map[string]string, want ...string) {
	t.Helper()
	if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, want) {
		t.Fatalf("the files are %q, want %q", got, want)
	}
}

func wantTexts(t *testing.T, record string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(record, text) {
			t.Errorf("%q is not in:\n%s", text, record)
		}
	}
}

const builtMark = "This record was built"

var building = collectors.Thredds{Build: true}

func threeDays() []sample.Dataset { return sample.Days("sst", "/sst_20060102.nc", 3) }

func TestBuildingIsAdvisedAndNotDoneUnasked(t *testing.T) {
	site := newDataSite(t, sample.ISOUnlisted, threeDays()...)
	report, _ := site.harvest(collectors.Thredds{}, downloader.Nothing)
	wantTexts(t, fmt.Sprint(report.Notices), "--build would make records for 3 datasets")
	if site.meter.Count("dodsC") > 0 {
		t.Errorf("requests %q", site.meter.Targets())
	}
}

func TestBuiltRecordsThroughTheNights(t *testing.T) {
	days := threeDays()
	site := newDataSite(t, sample.ISOUnlisted, days...)
	_, first := site.harvest(building, downloader.Complete)
	wantFiles(t, first, "sst_sst_20240101.nc.xml", "sst_sst_20240102.nc.xml", "sst_sst_20240103.nc.xml")
	wantTexts(t, first["sst_sst_20240102.nc.xml"], builtMark, ":sst/sst_20240102.nc<", ">2024-01-02T00:00:00Z<", ">-71<", "/thredds/dodsC/sst/sst_20240102.nc<")
	if n := site.meter.Count("dodsC"); n != 9 {
		t.Errorf("%d requests for three datasets, want three each", n)
	}

	if report, _ := site.harvest(building, downloader.Complete); report.Unchanged != 3 || site.meter.Count("dodsC") != 3 {
		t.Errorf("%d unchanged with %q, want one spot check", report.Unchanged, site.meter.Targets())
	}

	site.mirror.Full = true
	for _, part := range []string{".das", ".dds", ".dods"} {
		site.broken.Store(&part)
		if _, files := site.harvest(building, downloader.Nothing); !maps.Equal(files, first) {
			t.Errorf("a failure of %s changed the records", part)
		}
	}
	site.broken.Store(nil)

	site.mirror.Full = false
	for i := range days {
		days[i].Revision++
	}
	site.Put(days...)
	if report, _ := site.harvest(building, downloader.Complete); report.Updated != 3 {
		t.Errorf("the spot check led to %d updates, want 3", report.Updated)
	}
}

func TestARecordKeepsItsFileWhenISOComesAndGoes(t *testing.T) {
	for name, namer := range map[string]downloader.Namer{"default": nil, "basename": namers.Basename, "id": namers.ID, "file-identifier": namers.FileIdentifier} {
		t.Run(name, func(t *testing.T) {
			site := newDataSite(t, sample.ISOEnabled, threeDays()...)
			site.mirror.Namer = namer
			_, before := site.harvest(building, downloader.Complete)
			for _, service := range []sample.ISOService{sample.ISOUnlisted, sample.ISOEnabled} {
				site.restart(service, threeDays())
				report, files := site.harvest(building, downloader.Complete)
				if report.Added > 0 || len(files) != 3 {
					t.Fatalf("%d added, and %d files", report.Added, len(files))
				}
				for file, record := range files {
					// The identifier changes, and so does a name made from it.
					if strings.Contains(record, builtMark) != (service == sample.ISOUnlisted) || before[file] == "" && name != "file-identifier" {
						t.Errorf("%s is new, or came the wrong way", file)
					}
				}
			}
		})
	}
}

func TestBuildAllDoesWithoutAnISOServiceThatIsOff(t *testing.T) {
	site := newDataSite(t, sample.ISOForbidden, threeDays()...)
	report, _ := site.harvest(building, downloader.Nothing)
	wantTexts(t, report.Reason, "--build-all")
	if _, files := site.harvest(collectors.Thredds{BuildAll: true}, downloader.Complete); len(files) != 3 || site.meter.Count("/iso/") > 0 {
		t.Errorf("%d files after %q", len(files), site.meter.Targets())
	}
}

func TestAFileThatDAP2CannotServeAndNothingDescribesFails(t *testing.T) {
	site := newDataSite(t, sample.ISOUnlisted, threeDays()[0])
	site.content = func(d sample.Dataset) *sample.DAPDataset {
		grid := sample.DailyGrid(d)
		grid.Variables[0].Type = cf.Int64
		return grid
	}
	report, _ := site.harvest(building, downloader.Nothing)
	wantPhrases(t, report.Err, "sst_20240101.nc", "DAP4")
}

const describedCatalog = `<catalog xmlns="http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0">
<service name="http" serviceType="HTTPServer" base="/files/"/><service name="ftp" serviceType="GridFTP" base="gsiftp://data.example.org/"/>
<service name="latest" serviceType="Resolver" base=""/>
<dataset name="Only a name" urlPath="bare.zip" serviceName="http"><dataSize units="bytes">1</dataSize></dataset>
<dataset name="Surveys"><metadata inherited="true"><authority>org.example</authority><documentation type="summary">Fish, counted</documentation></metadata>
  <dataset name="North" ID="same" urlPath="north,1.zip" serviceName="http"/>
  <dataset name="South" ID="same" urlPath="south,1.zip" serviceName="http"/>
  <dataset name="Tape" ID="tape" urlPath="tape.tar" serviceName="ftp"><date type="modified">present</date></dataset>
  <dataset name="Latest" urlPath="latest.xml" serviceName="latest"/>
</dataset></catalog>`

func serveDescribedCatalog(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/catalog.xml" {
			t.Errorf("%s was asked for", r.URL)
		}
		fmt.Fprint(w, describedCatalog)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestBuildingFromTheCatalogAlone(t *testing.T) {
	site := newDataSite(t, sample.ISOUnlisted)
	host := serveDescribedCatalog(t)
	site.url = host + "/catalog.xml?token=secret"
	report, files := site.harvest(building, downloader.Complete)
	wantFiles(t, files, "north,1.zip.xml", "south,1.zip.xml", "tape.tar.xml")
	wantTexts(t, files["north,1.zip.xml"], ">org.example:same<", ">North<", ">Fish, counted<", host+"/files/north,1.zip<")
	wantTexts(t, files["south,1.zip.xml"], strings.TrimPrefix(host, "http://")+":south%2C1.zip<")
	wantTexts(t, files["tape.tar.xml"], ">gsiftp://data.example.org/tape.tar<", ">1970-01-01T")
	if len(report.Skips) != 1 || report.Skips[0].Records != 2 {
		t.Errorf("skips %+v, want the bare dataset and the resolver", report.Skips)
	}
}

// The corpus has what a real TDS and its ncISO answered for this file.
func TestABuiltRecordHasTheFactsOfNcISOs(t *testing.T) {
	read := func(suffix string) []byte { return corpus.Read(t, "netcdf/full.nc"+suffix) }
	const depths = 274 // which the captured values lack
	values := bytes.Replace(read(".dods"), []byte("} full.nc"), fmt.Appendf(nil, "Float32 z[z = %d]; } full.nc", depths), 1)
	replies := map[string][]byte{
		".das": read(".das"), ".dds": read(".dds"),
		".dods": append(binary.BigEndian.AppendUint64(values, depths<<32|depths), make([]byte, 4*depths)...),
		".xml": []byte(`<catalog xmlns="http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0">
			<service name="odap" serviceType="OPENDAP" base="/dodsC/"/><dataset name="Cruise" urlPath="full.nc"/></catalog>`),
	}
	site := newDataSite(t, sample.ISOUnlisted)
	site.handler.Store(new(http.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { w.Write(replies[filepath.Ext(r.URL.Path)]) }))))
	_, files := site.harvest(building, downloader.Complete)
	ours := files["full.nc.xml"]
	corpus.RequireValid(t, []byte(ours))
	wantTexts(t, ours, "2011-05-21T04:37:00Z</gml:begin", "2011-05-27T18:38:00Z</gml:end")

	theirs, err := xmlquery.Parse(bytes.NewReader(read(".iso.xml")))
	if err != nil {
		t.Fatal(err)
	}
	facts := xmlquery.Find(theirs, "//gmd:keyword|//gmd:abstract|//gmd:individualName|//gmd:organisationName|//gmd:descriptor|//gmd:useLimitation|//gmd:credit|//gco:Decimal")
	if len(facts) < 40 {
		t.Fatalf("only %d facts were found to compare", len(facts))
	}
	for _, fact := range facts {
		for part := range strings.SplitSeq(fact.InnerText(), ",") {
			wantTexts(t, ours, strings.Trim(part, " \n()"))
		}
	}
}

func TestDataURLs(t *testing.T) {
	urls := func(source collectors.Thredds) (list []string) {
		run := listCatalog(t, source)
		if err := errors.Join(run.errs...); err != nil {
			t.Fatal(err)
		}
		for _, ref := range run.refs {
			_, rest, _ := strings.Cut(strings.TrimPrefix(ref.URL, "http://"), "/")
			list = append(list, rest)
		}
		return list
	}
	for _, service := range []sample.ISOService{sample.ISOEnabled, sample.ISOUnlisted} {
		site := newDataSite(t, service, threeDays()...)
		for serviceType, want := range map[string]string{"opendap": "dodsC", "HTTP": "fileServer", "HTTPServer": "fileServer", "wms": "wms"} {
			got := urls(collectors.Thredds{URL: site.url, Service: serviceType, Selects: []string{".*0102"}})
			if want := "thredds/" + want + "/sst/sst_20240102.nc"; !slices.Equal(got, []string{want}) {
				t.Errorf("%s gives %q, want %s", serviceType, got, want)
			}
		}
		report, _ := site.harvest(collectors.Thredds{Service: "sos"}, downloader.Nothing)
		wantTexts(t, fmt.Sprint(report.Reason, report.Skips), "--service any", "OPENDAP")
		if site.harvest(collectors.Thredds{Service: "http"}, downloader.Nothing); site.meter.Count("fileServer") > 0 {
			t.Error("data was downloaded as a record")
		}
	}
	got := urls(collectors.Thredds{URL: serveDescribedCatalog(t) + "/catalog.xml", Service: "any", Skips: []string{"South"}})
	if want := []string{"files/bare.zip", "files/north,1.zip", "/data.example.org/tape.tar"}; !slices.Equal(got, want) {
		t.Errorf("any gives %q, want %q", got, want)
	}
	_, err := collectors.Thredds{URL: "http://localhost/", Service: "http", Series: true}.Describe()
	wantPhrases(t, err, "--service", "--series")
}
