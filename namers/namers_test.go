package namers_test

import (
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/namers"
	"github.com/harvest/harvest/testdata/records"
)

var (
	listed = collectors.Ref{
		URL: "https://example.org:8443/iso/gom/a%2Fb/sst%202024.nc?dataset=x/y&odd=%00/%00", ID: "gom/sst", InternalID: "42",
		Name: "Sea/Air", FileName: "gom_sst.xml", Modified: time.Date(2023, 5, 6, 7, 8, 9, 0, time.UTC),
		Columns: map[string]string{"station": "N/A", "home port": "Brest", "odd": "a\x00/\x00b"},
	}
	tables = namers.Tables{"region": {"gom": "Gulf/Maine"}, "open": {"*": "other"}}
)

func name(t *testing.T, spec string, ref collectors.Ref, record string) (string, error) {
	t.Helper()
	namer, err := namers.Parse(spec, tables)
	if err != nil {
		t.Fatal(err)
	}
	r, err := downloader.NewRecord(ref, []byte(record))
	if err != nil {
		t.Fatal(err)
	}
	return namer(r)
}

func TestNames(t *testing.T) {
	for spec, want := range map[string]string{
		"basename": "sst 2024.nc", " ID ": "gom_sst.iso.xml", "file-identifier": "buoy_7", "geonetwork-id": "GeoNetwork-42",

		`{{.Host}}/{{.FileIdentifier}}`:                          "example.org/buoy_7",
		`{{.Path}}`:                                              "iso_gom_a_b_sst 2024.nc",
		`{{.Segment 1}} {{.Segment -2}}`:                         "gom a_b",
		`{{range .Segments}}{{.}}/{{end}}x`:                      "iso/gom/a_b/sst 2024.nc/x",
		`{{.Query.dataset}} {{.ID}} {{.Name}}`:                   "x_y gom_sst Sea_Air",
		`{{.DefaultName}}-{{.InternalID}}`:                       "gom_sst-42",
		`{{.Columns.Station}} {{.Column "Home Port"}}`:           "N_A Brest",
		`{{.Query.odd}} {{.Columns.odd}}`:                        "_ a_b",
		`{{.Title | slug}}`:                                      "temperature-at-buoy-7",
		`{{upper .ID}} {{lower .Name}} {{trim " a "}}`:           "GOM_SST sea_air a",
		`{{.Date}} {{day .DateStamp}} {{year .Modified}}`:        "2024-03-01 01 2023",
		`{{date "2006/01" .Modified}}/{{month .Date}}`:           "2023/05/03",
		`{{.XPath "//gmd:keyword[2]//@xlink:href"}}`:             "http:__example.org_sst",
		`{{.XPath "//gmd:none" | default "no/name"}}`:            "no/name",
		`{{or (.XPath "//gmd:none") "no/name"}}`:                 "no/name",
		`{{capture "(\\d{4})" .Path}}`:                           "2024",
		`{{.DefaultName | replace "(.*)_(.*)" "$2/\\1"}}`:        "sst/gom",
		`{{replace "/" "-" .ID}}`:                                "gom-sst",
		`{{lookup "region" (.Segment 1)}} {{lookup "open" .ID}}`: "Gulf_Maine other",
		`{{printf "%s/%s%s" .ID .Name "/x"}}`:                    "gom_sst/Sea_Air/x",
		`{{$id := .ID}}{{with .Name}}{{.}}/{{$id}}{{end}}`:       "Sea_Air/gom_sst",
		`{{if eq .ID "gom/sst"}}a/{{.ID}}{{else}}b{{end}}`:       "a/gom_sst",
	} {
		if got, err := name(t, spec, listed, records.Buoy); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", spec, got, err, want)
		}
	}
}

func TestFallingBackOnTheDefaultName(t *testing.T) {
	if got, err := name(t, "file-identifier", listed, records.Bare); err != nil || got != listed.FileName {
		t.Errorf("got %q, %v", got, err)
	}
	if namer, err := namers.Parse("default", nil); namer != nil || err != nil {
		t.Errorf("default is not the nil namer: %v", err)
	}
}

func TestRecordsThatCannotBeNamed(t *testing.T) {
	for spec, want := range map[string]string{
		"id": "no ID", "geonetwork-id": "no numeric id",
		`{{.Segment 3}}`:          "only 1 segments",
		`{{.Query.dataset}}`:      `"dataset"`,
		`{{.Column "station"}}`:   `no column "station"`,
		`{{year .Modified}}`:      "is not a date",
		`{{lookup "region" .ID}}`: "the table region has no entry",
	} {
		if _, err := name(t, spec, collectors.Ref{}, records.Bare); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}

func TestBadSpecsFailAtOnce(t *testing.T) {
	for spec, want := range map[string]string{
		"uuid":                                   "use default, basename, id",
		`{{.ID`:                                  "unclosed action",
		`{{.Id}}`:                                "no field .Id; the fields are",
		`{{if .ID}}{{$.Nope}}{{end}}`:            "no field .Nope",
		`{{.ID.Part}}`:                           "can't evaluate field Part",
		`{{.ID | shout}}`:                        `"shout" not defined`,
		`{{.Segment "a"}}`:                       "expected integer",
		`{{year .Date}}/{{.ID | replace "a"}}`:   "replace: it takes 3 and has 2",
		`{{if .ID}}{{.Segment}}{{end}}`:          ".Segment: it takes 1 and has 0",
		`{{capture "(" .ID}}`:                    "bad pattern",
		`{{replace "(a)" "$2" .ID}}`:             "no group $2",
		`{{.XPath "//gmd:title["}}`:              "bad XPath",
		`{{lookup "sea" .ID}}`:                   `no table "sea"`,
		`{{lookup .ID "region"}}`:                "name in quotes",
		`{{define "a"}}x{{end}}{{template "a"}}`: "not supported",
	} {
		if _, err := namers.Parse(spec, tables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}
