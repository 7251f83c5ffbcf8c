package collectors_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
)

func download(t *testing.T, d downloader.XmlDownloader, source collectors.Thredds) *downloader.Report {
	t.Helper()
	d.Network.RetryWait = time.Microsecond
	report, err := d.Run(t.Context(), source)
	if report == nil {
		t.Fatal(err)
	}
	return report
}

func readText(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestThreddsCompletesBareRecords(t *testing.T) {
	modified := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	server := sample.NewThredds(sample.ThreddsOptions{Metadata: `<documentation type="rights">Free for all</documentation>`})
	server.Put(sample.Dataset{Path: "sst/a.nc", Modified: modified}, sample.Dataset{Path: "sst/b.nc", Identifier: "own", Title: "Own", Modified: modified})
	host, _ := serveMetered(t, server)
	d := downloader.XmlDownloader{Dir: t.TempDir()}

	download(t, d, collectors.Thredds{URL: host, NoFill: true})
	if bare := readText(t, d.Dir, "sst_a.nc.xml"); parseISO(t, []byte(bare)).Identifier != "" || strings.Contains(bare, "dodsC") {
		t.Errorf("NoFill changed the record:\n%s", bare)
	}
	if report := download(t, d, collectors.Thredds{URL: host}); report.Updated != 2 {
		t.Errorf("the folder was not completed: %+v", report)
	}
	for file, want := range map[string][2]string{"a.nc": {"sst/a.nc", "a.nc"}, "b.nc": {"own", "Own"}} {
		text := readText(t, d.Dir, "sst_"+file+".xml")
		record := parseISO(t, []byte(text))
		if [2]string{record.Identifier, record.Title} != want || !strings.Contains(text, host+"/thredds/dodsC/sst/"+file) || !strings.Contains(text, "Free for all") {
			t.Errorf("%s is not complete:\n%s", file, text)
		}
	}
	if d.Full = true; download(t, d, collectors.Thredds{URL: host}).Unchanged != 2 {
		t.Error("completed records change from run to run")
	}
}

func TestThreddsKeepsARecordThatLacksNothing(t *testing.T) {
	now := time.Now()
	var texts []string
	var current atomic.Pointer[sample.Thredds]
	host, _ := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().ServeHTTP(w, r) }))
	for _, noFill := range []bool{true, false} {
		current.Store(sample.NewThredds(sample.ThreddsOptions{Version: 4, Now: func() time.Time { return now }}))
		current.Load().Put(sample.Dataset{Path: "a.nc"})
		d := downloader.XmlDownloader{Dir: t.TempDir()}
		download(t, d, collectors.Thredds{URL: host, NoFill: noFill})
		texts = append(texts, readText(t, d.Dir, "a.nc.xml"))
	}
	if texts[0] != texts[1] {
		t.Errorf("the record was changed to:\n%s", texts[1])
	}
}

func TestThreddsAwkwardNames(t *testing.T) {
	names := []string{"a b", "a%20b", "c[1]", "d?x=1", "e#", "f;", "g:h", "rh50%10m", "soft\u00adhyphen", "refused"}
	for _, version := range []int{4, 5} {
		server := sample.NewThredds(sample.ThreddsOptions{Version: version, Namer: true})
		for _, name := range names {
			server.Put(sample.Dataset{Path: "open/" + name + "/" + name + ".nc", Modified: time.Now()})
		}
		host, _ := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.RawQuery, "refused") { // by a proxy with rules of its own
				w.WriteHeader(http.StatusBadRequest)
				return
			}
			server.ServeHTTP(w, r)
		}))
		report := download(t, downloader.XmlDownloader{Dir: t.TempDir()}, collectors.Thredds{URL: host})
		if report.Added != len(names) || report.Outcome != downloader.Complete {
			t.Errorf("version %d: %+v", version, report)
		}
	}
}

func TestThreddsRestrictedDatasets(t *testing.T) {
	const count = 60
	server := sample.NewThredds(sample.ThreddsOptions{User: "ann", Password: "s3cret"})
	for i := range count {
		server.Put(sample.Dataset{Path: fmt.Sprint(i), Identifier: fmt.Sprint("id", i), Restricted: true})
	}
	var requests, signIns, restartAt atomic.Int64
	host, _ := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "restrictedAccess") {
			signIns.Add(1)
		} else if requests.Add(1) == restartAt.Load() {
			server.EndSessions()
		}
		server.ServeHTTP(w, r)
	}))
	for name, c := range map[string]struct {
		user, password, failure string
		restartAt, signIns      int64
	}{
		"signed in":      {"ann", "s3cret", "", 0, 1},
		"session ends":   {"ann", "s3cret", "", count / 2, 2},
		"wrong password": {"ann", "guess", "check the user and password", 0, 1},
		"anonymous":      {"", "", "sign in with --user", 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			requests.Store(0)
			signIns.Store(0)
			restartAt.Store(c.restartAt)
			d := downloader.XmlDownloader{Dir: t.TempDir(), Network: collectors.Network{User: c.user, Password: c.password}}
			report := download(t, d, collectors.Thredds{URL: host + "/thredds/catalog/catalog.xml"})
			if signIns.Load() != c.signIns || requests.Load() >= 2*count {
				t.Errorf("%d sign-ins and %d other requests", signIns.Load(), requests.Load())
			}
			if c.failure != "" {
				if report.Failed != count || !strings.Contains(report.Failures[0].First[0].Cause, c.failure) {
					t.Errorf("%+v", report)
				}
				return
			}
			for i := range count {
				if got := parseISO(t, []byte(readText(t, d.Dir, fmt.Sprint(i, ".xml")))).Identifier; got != fmt.Sprint("id", i) {
					t.Errorf("dataset %d got the record %q", i, got)
				}
			}
		})
	}
}

func TestThreddsGivesTheTrueReasonForNothing(t *testing.T) {
	const dap = `<dataset urlPath="a" serviceName="dap"/><catalogRef x:title="raw files" x:href="r.xml"/><service name="dap" serviceType="OPeNDAP" `
	for member, want := range map[string]string{
		dap + `base="/opendap/hyrax"/>`:                         "unread: the server is Hyrax",
		dap + `base="/thredds/dodsC/"/>`:                        "threddsConfig.xml",
		dap + `base="/d/"/><dataset name="files" urlPath="b"/>`: "skipped by a pattern",
	} {
		host, _ := serveMetered(t, pages{"/c.xml": catalog(member)})
		if reason := download(t, downloader.XmlDownloader{Dir: t.TempDir()}, collectors.Thredds{URL: host + "/c.xml"}).Reason; !strings.Contains(reason, want) {
			t.Errorf("the reason is %q, want %q", reason, want)
		}
	}
}
