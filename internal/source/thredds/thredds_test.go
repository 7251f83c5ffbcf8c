package thredds_test

import (
	"errors"
	"io"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/source/thredds"
)

const head = `<catalog xmlns="http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0">`

var location = &url.URL{Scheme: "http", Host: "h", Path: "/t/catalog.xml"}

func parse(t *testing.T, at *url.URL, members string) *thredds.Catalog {
	t.Helper()
	catalog, err := thredds.Parse(strings.NewReader(head+members+"</catalog>"), at, thredds.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

// inner returns a dataset with that content, in a collection that starts with above.
func inner(t *testing.T, above, content string) *thredds.Dataset {
	t.Helper()
	return parse(t, location, `<dataset>`+above+`<dataset urlPath="a.nc">`+content+`</dataset></dataset>`).Datasets[1]
}

func modified(text string) string { return `<date type="modified">` + text + `</date>` }
func heritable(xml string) string { return `<metadata inherited="true">` + xml + `</metadata>` }

func TestModified(t *testing.T) {
	for _, c := range []struct{ above, content, want string }{
		{"", modified("2024-08-24T01:59:06.640Z"), "2024-08-24T01:59:06.64Z"},
		{"", modified("2024-08-24T01:59:06"), "2024-08-24T01:59:06Z"},
		{"", modified("2024-08-24T01:00:00+02:00"), "2024-08-23T23:00:00Z"},
		{"", modified(" 2014-09-26 02:56:17 UTC "), "2014-09-26T02:56:17Z"},
		{"", modified("20 days since 1991-01-01"), "1991-01-21T00:00:00Z"},
		{"", modified("730119.5 days since 0001-01-01"), "2000-01-01T12:00:00Z"},
		{"", modified("2001") + modified("2002"), "2001-01-01T00:00:00Z"},
		{heritable(modified("2001")), "", "2001-01-01T00:00:00Z"},
		{heritable(modified("2001")), modified("2002"), "2002-01-01T00:00:00Z"},
		{modified("2001"), "", ""},
		{"", `<date type="created">2001</date>`, ""},
		{"", modified("last spring"), ""},
	} {
		want, _ := time.Parse(time.RFC3339, c.want)
		if got := inner(t, c.above, c.content).Modified(); !got.Equal(want) {
			t.Errorf("%s%s: %v, want %v", c.above, c.content, got, want)
		}
	}
}

func TestSize(t *testing.T) {
	for text, want := range map[string]int64{
		`"bytes">165.0`: 165, `"Kbytes">54.73`: 54_730, `"mb">1`: 1e6, `"Pbytes">2`: 2e15, `"">3`: 3,
		`"bytes">NaN`: -1, `"bytes">-1`: -1, `"Pbytes">1e9`: -1,
	} {
		if got := inner(t, "", `<dataSize units=`+text+`</dataSize>`).Size; got != want {
			t.Errorf("%s: %d, want %d", text, got, want)
		}
	}
}

func TestVersion(t *testing.T) {
	const entry = `<dataset name="top"><metadata inherited="true"><authority>org</authority></metadata><keyword>own</keyword>` +
		`<dataset name="sibling"/><dataset ID="id" urlPath="d/a.nc"><dataSize units="bytes">1</dataSize>` +
		`<date type="modified">2024-01-01</date><property name="p" value="1"/></dataset></dataset>`
	version := func(xml string) string { return parse(t, location, xml).Datasets[2].Version() }
	for _, c := range []struct{ from, to, want string }{
		{"sibling", "renamed", "the same"},
		{">own<", ">other<", "the same"},
		{"<property", "\n  <property", "the same"},
		{"2024", "2025", "another"},
		{">1<", ">2<", "another"},
		{`value="1"`, `value="2"`, "another"},
		{`ID="id"`, `ID="id" authority="x"`, "another"},
		{">org<", ">com<", "another"},
		{`"modified"`, `"created"`, "none"},
		{"2024-01-01", "present", "none"},
		{"2024-01-01", "some day", "none"},
		{"dataSize", "other", "none"},
		{"a.nc", "a.NcML", "none"},
		{"a.nc", "Best", "none"},
		{"a.nc", "sst_aggregation.nc", "none"},
		{`ID="id"`, `ID="SST-Agg"`, "none"},
		{"<property", `<netcdf xmlns="urn:ncml"/><property`, "none"},
		{"<property", `<dataset name="member"/><property`, "none"},
	} {
		got := "another"
		switch version(strings.ReplaceAll(entry, c.from, c.to)) {
		case "":
			got = "none"
		case version(entry):
			got = "the same"
		}
		if got != c.want {
			t.Errorf("with %q for %q the version is %s, want %s", c.to, c.from, got, c.want)
		}
	}
}

func TestResolve(t *testing.T) {
	catalog := parse(t, location, "")
	for _, c := range []struct{ title, href, want string }{
		{"", "other.xml#part", "http://h/t/other.xml"},
		{"", "../catalog.xml", "http://h/catalog.xml"},
		{"", "https://ann:pw@i/x/catalog.html", "https://i/x/catalog.xml"},
		{"", "/opendap/contents.html", "http://h/opendap/catalog.xml"},
		{"", "/show?entryid=1&output=thredds.catalog", "http://h/show?entryid=1&output=thredds.catalog"},
		{"a b", "a%20b/catalog.xml", "http://h/t/a%20b/catalog.xml"},
		{"a b", "a b/catalog.xml", "http://h/t/a%20b/catalog.xml"},
		{"a%20b", "a%20b/catalog.xml", "http://h/t/a%2520b/catalog.xml"},
		{"run=#1", "run=#1/catalog.xml", "http://h/t/run=%231/catalog.xml"},
		{"a;b", "/t/a;b/catalog.xml", "http://h/t/a%3Bb/catalog.xml"},
		{"renamed", "T12:00#1;5%/catalog.xml", "http://h/t/T12:00%231%3B5%25/catalog.xml"},
	} {
		if got, err := catalog.Resolve(thredds.CatalogRef{Title: c.title, Href: c.href}); err != nil || got.String() != c.want {
			t.Errorf("%q: %v, %v; want %s", c.href, got, err, c.want)
		}
	}
}

func TestRecordURL(t *testing.T) {
	const catalog = "&catalog=http%3A%2F%2Fh%2Fc.xml"
	for _, c := range []struct{ catalog, service, id, want string }{
		{"http://h/c.xml?dataset=x", "/iso/a", "a b+c&d#", "/iso/a?dataset=a%20b%2Bc%26d%23" + catalog},
		{"http://h/c.xml", "/iso?a=1", "a%20b", "/iso?a=1&dataset=a%2520b" + catalog},
		{"http://h/c.xml", "/iso/a", "50%.nc", "/iso/a"},
		{"http://h/c.xml", "/iso/a", "depth<5", "/iso/a"},
		{"http://h/50%25/c.xml", "/iso/a", "a", "/iso/a"},
	} {
		at, _ := url.Parse(c.catalog)
		if got := parse(t, at, "").RecordURL(c.service, c.id); got != c.want {
			t.Errorf("%q in %s: %s, want %s", c.id, c.catalog, got, c.want)
		}
	}
}

func TestParseSaysWhatArrived(t *testing.T) {
	for body, want := range map[string]string{
		"": "an empty reply",
		"<html><title>Sign in</title><br></html>":              `an HTML page saying "Sign in"`,
		`<catalog xmlns="urn:other"/>`:                         "instead of a THREDDS catalog",
		`<!DOCTYPE catalog [<!ENTITY a "b">]>` + head:          "entities are never expanded",
		head + strings.Repeat("<dataset>", 300) + "</catalog>": "256",
	} {
		if _, err := thredds.Parse(strings.NewReader(body), location, thredds.Limits{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: error = %v, want %q in it", body, err, want)
		}
	}
}

func TestEveryCutIsWorthARetry(t *testing.T) {
	whole := head + `<service name="a"/><dataset name="b">` + heritable(modified("2024")) + `</dataset></catalog>`
	for n := range len(whole) {
		if _, err := thredds.Parse(strings.NewReader(whole[:n]), location, thredds.Limits{}); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%q: error = %v", whole[:n], err)
		}
	}
}

func TestAnEndlessTextIsRefused(t *testing.T) {
	location, _ := url.Parse("http://example.org/catalog.xml")
	body := head + strings.Repeat(" ", 40<<20)
	if _, err := thredds.Parse(strings.NewReader(body), location, thredds.Limits{}); err == nil || !strings.Contains(err.Error(), "limit of 16 MiB") {
		t.Errorf("got %v", err)
	}
}
