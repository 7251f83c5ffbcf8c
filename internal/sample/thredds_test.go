package sample

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func newTestThredds(options ThreddsOptions) *Thredds {
	tds := NewThredds(options)
	tds.Put(Scan("a b/files", 3)...)
	tds.Put(Dataset{Path: "sst/best", ID: "sst-Agg", Name: "Best"}, Dataset{Path: "sst/bad;1.nc", Unreadable: true})
	return tds
}

const bestWithParameters = "/thredds/iso/sst/best?dataset=sst-Agg&catalog=http://example.org/thredds/catalog/sst/catalog.xml"

func TestThredds(t *testing.T) {
	v4, v5 := ThreddsOptions{Version: 4}, ThreddsOptions{}
	for _, test := range []struct {
		options ThreddsOptions
		target  string
		status  int
		parts   []string
	}{
		{v4, "/thredds/", 302, []string{"/thredds/catalog.html"}},
		{v5, "/thredds/catalog.xml", 302, []string{"catalog/catalog.xml", "!/thredds"}},
		{v4, "/thredds/catalog.html", 200, []string{"<html"}},
		{v4, "/thredds/catalog.xml", 200, []string{`href="/thredds/catalog/a%20b/catalog.xml"`}},
		{v5, "/thredds/catalog/catalog.xml", 200, []string{`href="a b/catalog.xml"`, `serviceType="ISO"`}},
		{v5, "/thredds/catalog/a%20b/files/catalog.xml", 200, []string{`"Mbytes">1.213<`, "2024-01-01T02:00:00Z"}},
		{v5, "/thredds/catalog/sst/catalog.xml?dataset=sst-Agg", 200, []string{"Best", "<serviceName>all", "!bad", "!dataSize"}},
		{v5, "/thredds/catalog/sst/catalog.xml?dataset=none", 404, []string{"FileNotFound"}},
		{v4, "/thredds/catalog/none/catalog.xml", 404, []string{"<html"}},
		{v4, bestWithParameters, 200, []string{">sst-Agg<", ">Best<", "/thredds/dodsC/sst/best"}},
		{v4, "/thredds/iso/sst/best", 200, []string{`fileIdentifier gco:nilReason`, "!dodsC"}},
		{v5, bestWithParameters, 200, []string{`fileIdentifier gco:nilReason`, `title gco:nilReason`, "!dodsC"}},
		{v5, "/thredds/iso/sst/bad;1.nc", 404, nil},
		{v5, "/thredds/iso/sst/bad%3B1.nc", 500, nil},
		{ThreddsOptions{ISO: ISOForbidden}, bestWithParameters, 403, nil},
		{ThreddsOptions{ISO: ISONotFound}, bestWithParameters, 404, nil},
		{ThreddsOptions{ISO: ISOUnlisted}, "/thredds/catalog/catalog.xml", 200, []string{`!"ISO"`}},
	} {
		t.Run(test.target, func(t *testing.T) {
			expect(t, get(newTestThredds(test.options), test.target), test.status, test.parts...)
		})
	}
}

func TestThreddsStreamsLongCatalogs(t *testing.T) {
	tds := NewThredds(ThreddsOptions{Gzip: true})
	tds.Put(Scan("flat", 1025)...)
	tds.Delete("flat/obs_0000007.nc")
	server := httptest.NewServer(tds)
	defer server.Close()

	_, body, err := fetch(server.Client(), server.URL+"/thredds/catalog/flat/catalog.xml")
	if n := strings.Count(body, "urlPath="); err != nil || n != 1024 || len(tds.Datasets()) != n {
		t.Errorf("listed %d of %d datasets, want 1024; error: %v", n, len(tds.Datasets()), err)
	}
}

func TestOnlyThreeFieldsChangeBetweenRequests(t *testing.T) {
	now := epoch
	tds := newTestThredds(ThreddsOptions{Now: func() time.Time { now = now.AddDate(0, 0, 1); return now }})
	before := strings.Split(get(tds, bestWithParameters).Body.String(), "\n")
	var changed []string
	for i, line := range strings.Split(get(tds, bestWithParameters).Body.String(), "\n") {
		if line != before[i] {
			changed = append(changed, line)
		}
	}
	if len(changed) != 3 {
		t.Errorf("changed lines = %q, want the dateStamp, the gml:id and the maintenanceNote", changed)
	}
}

func BenchmarkThreddsRecord(b *testing.B) {
	tds := newTestThredds(ThreddsOptions{Version: 4, RecordSize: 55_000})
	r := httptest.NewRequest("GET", bestWithParameters, nil)
	for b.Loop() {
		tds.ServeHTTP(&httptest.ResponseRecorder{}, r)
	}
}
