package iso

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/testdata/records"
)

func parse(t *testing.T, text string) *Record {
	t.Helper()
	record, err := Parse([]byte(text), 0)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func TestCorpus(t *testing.T) {
	refused := map[string]string{
		"invalid-not-well-formed.xml": "cut off",
		"noniso-dublin-core.xml":      "got XML with the root <csw:Record> instead of an ISO record",
		"noniso-fgdc.xml":             "got XML with the root <metadata> instead of an ISO record",
	}
	otherEncoding := regexp.MustCompile(`(?i)^<\?xml[^>]*encoding=.(ascii|iso-8859)`)
	for _, row := range corpus.Table(t, "iso/index.tsv") {
		t.Run(row["file"], func(t *testing.T) {
			data := corpus.Read(t, "iso/"+row["file"])
			record, err := Parse(data, 0)
			if want := refused[row["file"]]; want != "" || err != nil {
				if want == "" || err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want %q", err, want)
				}
				return
			}
			want := []string{row["root_element"], row["fileIdentifier"], row["title"]}
			if diff := cmp.Diff(want, []string{record.RootName, record.Identifier, record.Title}); diff != "" {
				t.Error(diff)
			}
			if isUTF8 := utf8.Valid(data) && !otherEncoding.Match(data); bytes.Equal(record.Bytes, data) != isUTF8 {
				t.Errorf("UTF-8: %t, but the record starts %.60q", isUTF8, record.Bytes)
			}
		})
	}
}

func TestFields(t *testing.T) {
	want := Fields{
		Root: xml.Name{Space: GMD, Local: "MD_Metadata"}, RootName: "gmd:MD_Metadata", Spaces: []string{GMD, GCO, GMX, GML},
		Identifier: "buoy/7", DateStamp: "2024-03-01+02:00", Title: "Température at Buoy 7", Abstract: "Depth < 5 m", Keyword: "ocean",
		Boxes: []Box{{West: "-70.5", East: "-70", South: "41"}}, Periods: []Period{{Begin: "2020-01-01"}},
		HasContact: true, HasIdentification: true,
	}
	if diff := cmp.Diff(want, parse(t, records.Buoy).Fields); diff != "" {
		t.Error(diff)
	}
}

func TestRefusalsSayWhatArrived(t *testing.T) {
	for body, want := range map[string]string{
		"":                                      "an empty reply",
		"<!doctype html><title>Sign in</ti":     `an HTML page saying "Sign in"`,
		"<html><h1>Down</h1></html>":            `an HTML page saying "Down"`,
		`{"message": "No such record"}`:         `an error saying "No such record"`,
		"<ExceptionReport>No</ExceptionReport>": `an exception report saying "No"`,
		"<MD_Metadata/>":                        "the root <MD_Metadata>",
		`<CI_Citation xmlns="` + GMD + `"/>`:    "the root <CI_Citation>",
		records.Buoy[:len(records.Buoy)/2]:      "cut off",
		records.Buoy + "<!--":                   "cut off",
		records.Buoy + "Error":                  "text outside the root",
	} {
		if _, err := Parse([]byte(body), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", body, err, want)
		}
	}
}

func TestFingerprintIgnoresExactlyTheVolatileFields(t *testing.T) {
	edits := []struct {
		find, replace string
		volatile      bool
	}{
		{`(<gmd:dateStamp>\s*<gco:Date>)[^<]*`, "${1}1999-09-09", true},
		{`(<gml:TimePeriod gml:id=")`, "${1}x", true},
		{`(Version 2\.3\.4\. \()[^)]*`, "${1}1999-09-09T09:09:09Z", true},
		{`Version 2\.3`, "Version 2.4", false},
		{`(<gml:beginPosition>)\d`, "${1}3", false},
		{`(<gmd:date>\s*<gco:Date>)\d`, "${1}3", false},
		{`</gmd:dateStamp>`, "$0<!---->", false},
		{`<gml:TimePeriod gml:id="\w+"`, `$0 frame="x"`, false},
		{`<gmd:title\b`, `$0 id="x"`, false},
	}
	applied := make([]bool, len(edits))
	for _, file := range []string{
		"dap/cmip6-clt.iso.xml", "dap/maracoos-avhrr-2011.iso.xml", "dap/maracoos-avhrr-2012.iso.xml", "dap/testgrid1.iso.xml",
		"iso/gmi-nciso-pacioos.xml",
	} {
		before := parse(t, string(corpus.Read(t, file)))
		if !before.NcISO {
			t.Errorf("%s is not known for an ncISO record", file)
		}
		for i, edit := range edits {
			after := parse(t, regexp.MustCompile(edit.find).ReplaceAllString(string(before.Bytes), edit.replace))
			if bytes.Equal(after.Bytes, before.Bytes) {
				continue
			}
			applied[i] = true
			if (after.Fingerprint(true) == before.Fingerprint(true)) != edit.volatile || after.Fingerprint(false) == before.Fingerprint(false) {
				t.Errorf("%s: wrong about a change to %s", file, edit.find)
			}
		}
	}
	for i, edit := range edits {
		if !applied[i] {
			t.Errorf("no record has %s", edit.find)
		}
	}
}

func TestWithDateStamp(t *testing.T) {
	for _, text := range []string{
		records.Buoy, records.Bare, `<MD_Metadata xmlns="` + GMD + `"/>`,
		string(sample.Entry{UUID: "a", Schema: sample.ISO19115_3}.Record(0)), string(sample.Entry{UUID: "a", Schema: sample.NationalProfile}.Record(0)),
	} {
		record := parse(t, text)
		for _, c := range [][2]string{{"2030-01-02T03:04:05Z", "DateTime"}, {"2031-01-02", "Date"}} {
			var err error
			if record, err = record.WithDateStamp(c[0]); err != nil {
				t.Fatal(err)
			}
			if record.DateStamp != c[0] || !regexp.MustCompile(c[0]+`</\w+:`+c[1]+`>`).Match(record.Bytes) {
				t.Errorf("%s: got %q, want %v", record.RootName, record.DateStamp, c)
			}
		}
	}
}

func BenchmarkParse(b *testing.B) {
	record := sample.Entry{UUID: "a"}.Record(55_000)
	b.SetBytes(int64(len(record)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(record, 0); err != nil {
			b.Fatal(err)
		}
	}
}
