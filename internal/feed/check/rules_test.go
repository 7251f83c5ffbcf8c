package check

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/internal/record/rules"
	"github.com/harvest/harvest/internal/sample/corpus"
)

func TestGeneralRules(t *testing.T) {
	withBox := func(west, south, east, north string) string { return recordWith(box(west, south, east, north), "") }
	withPeriod := func(begin, end string) string { return recordWith("", period(begin, end)) }
	for _, test := range []struct{ name, text, rules, message string }{
		{"sound", record(), "", ""},
		{"blank identifier", record("buoy-1", " "), "identifier-missing", ""},
		{"no title", record("Wave heights", ""), "title-missing", ""},
		{"no abstract", record("Hourly readings.", ""), "abstract-missing", ""},
		{"no dateStamp", record("2024-03-04", ""), "datestamp-unreadable", "missing"},
		{"dateStamp in words", record("2024-03-04", "last May"), "datestamp-unreadable", `"last May"`},
		{"cut off", record()[:900], "ill-formed", "cut off"},
		{"empty", "", "ill-formed", "the file is empty"},
		{"sitemap", "<urlset/>", "not-iso", "<urlset>"},

		{"whole globe", withBox("-180", "-90", "180", "90"), "", ""},
		{"across the antimeridian", withBox("170", "-20", "-170", "-10"), "", ""},
		{"point", withBox("0", "51.5", "0", "51.5"), "", ""},
		{"0 to 360", withBox("0", "-90", "360", "90"), "box-0-360", "should be -180, 180"},
		{"0 to 360 by cell edges", withBox("-0.125", "-80", "359.875", "80"), "box-0-360", "should be -180, 180"},
		{"Pacific in 0 to 360", withBox("120", "0", "260.1", "10"), "box-0-360", "should be 120, -99.9"},
		{"slight overshoot", withBox("-180", "0", "180.00001", "10"), "box-out-of-range", "east 180.00001"},
		{"swapped axes", withBox("43", "-126", "46", "-124"), "box-out-of-range", "south -126"},
		{"upside down", withBox("0", "10", "5", "-10"), "box-upside-down", "south 10, north -10"},
		{"two faults", withBox("200", "10", "210", "-10"), "box-0-360 box-upside-down", ""},
		{"origin", withBox("0", "0.0", "-0", "0"), "box-at-origin", ""},
		{"decimal comma", withBox("1,5", "0", "2", "1"), "box-unreadable", `west is "1,5"`},
		{"NaN", withBox("1", "NaN", "2", "1"), "box-unreadable", `south is "NaN"`},
		{"three sides", withBox("1", "0", "", "1"), "box-unreadable", "east is missing"},
		{"no sides", withBox("", "", "", ""), "box-missing value-empty", ""},
		{"later boxes", recordWith(box("1", "1", "2", "2")+box("1", "1", "2", "91")+box("1", "1", "2", "92"), ""), "box-out-of-range", "north 91"},

		{"forwards", withPeriod("2020-01-01", "2021-01-01"), "", ""},
		{"open end", withPeriod("2020-01-01", ""), "", ""},
		{"ends on the day it begins", withPeriod("2020-01-01T15:00:00Z", "2020-01-01"), "", ""},
		{"same day west of Greenwich", withPeriod("2020-01-01T20:00:00-08:00", "2020-01-01"), "", ""},
		{"same day east of Greenwich", withPeriod("2020-01-01", "2020-01-01T02:00:00+09:00"), "", ""},
		{"ends in the year it begins", withPeriod("2020-06-15", "2020"), "", ""},
		{"forwards across zones", withPeriod("2020-01-02T01:00:00+09:00", "2020-01-01T20:00:00Z"), "", ""},
		{"before the calendar", withPeriod("-12000", "1950"), "", ""},
		{"backwards by a day", withPeriod("2020-01-02T00:00:00Z", "2020-01-01"), "period-backwards", "to 2020-01-01"},
		{"backwards by an hour", withPeriod("2020-01-01T13:00:00", "2020-01-01T12:00:00"), "period-backwards", ""},
		{"backwards in mixed spellings", withPeriod("20201001", "2020-9-30"), "period-backwards date-spelling", ""},
		{"end in words", withPeriod("2020", "present"), "period-unreadable", `the end is "present"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := checked(t, contents{"a.xml": test.text}.write(t), Options{}).Files[0]
			if got := brokenRules(f); got != test.rules {
				t.Fatalf("broke %q, want %q: %v", got, test.rules, f.Problems)
			}
			if test.message != "" && !strings.Contains(f.Problems[0].Message, test.message) {
				t.Errorf("message %q lacks %q", f.Problems[0].Message, test.message)
			}
		})
	}
}

func TestCatalogRules(t *testing.T) {
	const declaration = `<?xml version="1.0" encoding="ISO-8859-1"?>`
	mdb := func(version string) string {
		return record("xmlns:gmi", `xmlns:mdb="http://standards.iso.org/iso/19115/-3/mdb/`+version+`" xmlns:gmi`,
			"gmd:MD_Metadata", "mdb:MD_Metadata")
	}
	for _, test := range []struct{ file, text, ckan, pycsw, geonetwork string }{
		{"sound.xml", record(), "", "", ""},
		{"gmi.xml", record("gmd:MD_Metadata", "gmi:MI_Metadata"), "ckan-validator", "", "geonetwork-gmi"},
		{"other-prefix.xml", record("gmd:", "iso:", "xmlns:gmd", "xmlns:iso"), "ckan-root", "", ""},
		{"mdb1.xml", mdb("1.0"), "ckan-root", "pycsw-root", "geonetwork-plugin"},
		{"mdb2.xml", mdb("2.0"), "ckan-root", "pycsw-version", ""},
		{"anchor.xml", record("gco:CharacterString>buoy-1</gco:CharacterString", "gmx:Anchor>a</gmx:Anchor"),
			"ckan-anchor-identifier", "pycsw-anchor-identifier", "geonetwork-anchor-identifier"},
		{"comma.xml", record("buoy-1", "a,b"), "", "pycsw-identifier-comma", ""},
		{"no-keyword.xml", record("swell", ""), "datagov-incomplete", "", ""},
		{"latin1.xml", declaration + record("Wave", "Mar\xe9e"), "ckan-encoding", "pycsw-encoding", ""},
		{"declared-latin1.xml", declaration + record(), "", "", ""},
		{"LOUD.XML", record(), "ckan-file-name", "pycsw-file-name", ""},
		{"sub/_a.xml", record(), "ckan-file-name", "", ""},
		{"_sub/a.xml", record(), "ckan-file-name", "", ""},
		{".a.xml", record(), "not-published", "not-published pycsw-file-name", "not-published"},
	} {
		dir := contents{test.file: test.text}.write(t)
		for catalog, want := range map[rules.Catalog]string{rules.CKAN: test.ckan, rules.Pycsw: test.pycsw, rules.GeoNetwork: test.geonetwork} {
			if got := brokenRules(checked(t, dir, Options{For: []rules.Catalog{catalog}}).Files[0]); got != want {
				t.Errorf("%s for %s broke %q, want %q", test.file, catalog, got, want)
			}
		}
	}
}

func TestPycswNeedsIdentification(t *testing.T) {
	dir := contents{"a.xml": record("identificationInfo", "contentInfo")}.write(t)
	if got := brokenRules(checked(t, dir, Options{For: []rules.Catalog{rules.Pycsw}}).Files[0]); !strings.Contains(got, "pycsw-identification") {
		t.Errorf("broke only %q", got)
	}
}

func TestParseCatalog(t *testing.T) {
	if got, err := rules.ParseCatalog("GeoNetwork"); got != rules.GeoNetwork || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := rules.ParseCatalog("dkan"); err == nil || !strings.Contains(err.Error(), "ckan, pycsw or geonetwork") {
		t.Errorf("got %v, want the choices", err)
	}
}

func TestValidCorpusRecordsHaveOnlyTrueErrors(t *testing.T) {
	valid := map[string]bool{}
	for _, row := range corpus.Table(t, "iso/index.tsv") {
		valid[row["file"]] = row["xsd_valid"] == "true"
	}
	got := map[string][]string{}
	for _, f := range checked(t, corpus.Path(t, "corpus/iso"), Options{}).Files {
		for _, problem := range f.Problems {
			if valid[f.Path] && problem.Severity == rules.Error {
				got[f.Path] = append(got[f.Path], problem.Rule)
			}
		}
	}
	want := map[string][]string{
		"derived-utf16-bom.xml":  {"identifier-missing", "datestamp-unreadable"},
		"gmi-census-no-id.xml":   {"identifier-missing"},
		"gmi-erddap-etopo.xml":   {"datestamp-unreadable"}, // 20151214Z is valid only as a year
		"gmi-nciso-empty-id.xml": {"identifier-missing", "title-missing"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestManualListsEveryRule(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/check.md")
	must(t, err)
	for _, rule := range rules.All() {
		if row := "| `" + rule.Name + "` | " + string(rule.Severity) + " |"; !strings.Contains(string(manual), row) {
			t.Errorf("no row starts with %s", row)
		}
	}
}
