package build_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/antchfx/xmlquery"

	"github.com/harvest/harvest/internal/record/build"
	"github.com/harvest/harvest/internal/record/cf"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/listing"
	"github.com/harvest/harvest/internal/record/rules"
	"github.com/harvest/harvest/internal/sample/corpus"
)

// file returns the content of a dataset with these names and values of attributes.
func file(pairs ...string) build.Content {
	var d cf.Dataset
	for i := 0; i < len(pairs); i += 2 {
		d.Attributes = append(d.Attributes, cf.Text(pairs[i], pairs[i+1]))
	}
	return build.Content{Dataset: d, Extent: d.StatedExtent(), Origin: "OPeNDAP"}
}

func with(c build.Content, variables ...string) build.Content {
	for _, name := range variables {
		c.Variables = append(c.Variables, &cf.Variable{Name: name, Type: cf.Float32, Attributes: cf.Attributes{cf.Text("units", "K")}})
	}
	return c
}

// wantValues compares what each XPath finds, joined by "|".
func wantValues(t *testing.T, record []byte, want map[string]string) {
	t.Helper()
	doc, err := xmlquery.Parse(bytes.NewReader(record))
	if err != nil {
		t.Fatal(err)
	}
	for path, text := range want {
		var got []string
		for _, node := range xmlquery.Find(doc, path) {
			got = append(got, strings.Join(strings.Fields(node.InnerText()), " "))
		}
		if strings.Join(got, "|") != text {
			t.Errorf("%s is %q, want %q", path, got, text)
		}
	}
}

var entry = build.Entry{Identifier: "host:a.nc", ID: "a", Name: "a.nc", Links: build.DataLinks([]listing.Access{
	{Service: "OPENDAP", URL: "http://host/dodsC/a.nc"}, {Service: "NCML", URL: "http://host/ncml/a.nc"}, {Service: "FTP", URL: "ftp://host/a.nc"},
})}

func TestAttributes(t *testing.T) {
	record := build.Dataset(entry, with(file(
		"TITLE", "Ice <&> snow", "summary", " ", "description", "Thickness", "keywords", "sea ice, Oceans > Ice,sea ice",
		"id", "42", "naming_authority", "org.example", "doi", "10.1/x", "date_created", "20160409T062000Z", "date_modified", "last spring",
		"creator_name", "Ice Group", "creator_type", "group", "institution", "Example Institute", "creator_url", "www.example.org/a b",
		"publisher_name", "Archive", "publisher_email", "a@example.org", "contributor_name", "A B, C D", "contributor_role", "processor, Diver",
		"licence", "CC0", "platform", "Ship", "history", "made\n2024-05-21T19:48:38Z (local files)\n2024-05-21T19:48:38Z http://host/a.das",
		"geospatial_lon_min", "170", "geospatial_lon_max", "190", "geospatial_lat_min", "1e-5", "geospatial_lat_max", "10",
		"time_coverage_start", "2020-01-01", "time_coverage_end", "present",
		"geospatial_vertical_min", "0", "geospatial_vertical_max", "50", "geospatial_vertical_positive", "down", "geospatial_vertical_units", "m",
	), "thickness"))
	wantValues(t, record, map[string]string{
		"//gmd:fileIdentifier":          "host:a.nc",
		"//gmd:citation/*/gmd:title":    "Ice <&> snow",
		"//gmd:abstract":                "Thickness",
		"//gmd:keyword":                 "sea ice|Oceans > Ice|Ship|Archive",
		"//gmd:identifier/*/gmd:code":   "42|10.1/x|a",
		"//gmd:dateStamp":               "2016-04-09T06:20:00Z",
		"//gmd:CI_Date":                 "2016-04-09T06:20:00Z creation",
		"//gmd:contact[1]":              "Archive a@example.org pointOfContact",
		"//gmd:citedResponsibleParty":   "Ice Group http://www.example.org/a%20b WWW:LINK information originator|Example Institute originator|A B processor|C D Diver author",
		"//gmd:supplementalInformation": "date_modified: last spring",
		"//gmd:useLimitation":           "CC0",
		"//gmd:geographicElement":       "170 -170 0.00001 10",
		"//gml:endPosition/@*":          "now",
		"//gmd:verticalElement":         "-50 0",
		"//gmd:MD_Band":                 "thickness float K",
		"//gmd:onLine//gmd:URL":         "http://host/dodsC/a.nc|ftp://host/a.nc",
		"//gmd:statement": "made This record was built by harvest from the THREDDS catalog and OPeNDAP. " +
			"Its box is from its global attributes. Its period is from its global attributes.",
	})
	corpus.RequireValid(t, record)
}

func TestTheFileComesBeforeTheCatalog(t *testing.T) {
	described := entry
	described.Modified = time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC)
	described.Metadata = &listing.Metadata{
		Documentation: []listing.Documentation{{Type: "summary", Text: "The collection"}, {Type: "rights", Text: "Free"}, {URL: "https://example.org/about"}},
		Keywords:      []listing.Term{{Text: "ocean"}}, Creators: []listing.Party{{Name: "Centre"}},
		Box: &listing.Box{West: 1, South: 2, East: 3, North: 4}, Period: &listing.Period{Ongoing: true},
	}
	content := file("summary", "The file", "keywords", "ice", "time_coverage_start", "2020-01-01", "time_coverage_end", "2020-01-02")
	wantValues(t, build.Dataset(described, content.Completed(described.Metadata)), map[string]string{
		"//gmd:citation/*/gmd:title": "a.nc", "//gmd:abstract": "The file", "//gmd:supplementalInformation": "The collection",
		"//gmd:useLimitation": "Free", "//gmd:keyword": "ice|ocean", "//gmd:contact": "Centre pointOfContact", "//gmd:dateStamp": "2024-01-02T00:00:00Z",
		"//gmd:geographicElement": "1 3 2 4", "//gmd:temporalElement": "2020-01-01T00:00:00Z 2020-01-02T00:00:00Z",
		"//gmd:onLine[last()]//gmd:URL": "https://example.org/about",
	})
}

func TestABareFileGetsAnAbstractAndNoExtent(t *testing.T) {
	wantValues(t, build.Dataset(entry, with(file(), "tas", "pr")), map[string]string{
		"//gmd:abstract": "a.nc. Variables: tas, pr.", "//gmd:keyword": "tas|pr", "//gmd:extent": "", "//gmd:dateStamp": "1970-01-01T00:00:00Z",
	})
}

func TestOutlineIsTakenInTheOrderThatFitsTheBox(t *testing.T) {
	for wkt, want := range map[string]string{
		"POLYGON ((50 -170, 50 -160, 60 -160, 50 -170))": "50 -170 50 -160 60 -160 50 -170",
		"POLYGON(-170 50,-160 50,-160 60,-170 50)":       "50 -170 50 -160 60 -160 50 -170",
		"POLYGON((0 0, 0 1, 1 1, 0 0))":                  "",
	} {
		record := build.Dataset(entry, file("geospatial_bounds", wkt,
			"geospatial_lon_min", "-170", "geospatial_lon_max", "-160", "geospatial_lat_min", "50", "geospatial_lat_max", "60"))
		wantValues(t, record, map[string]string{"//gml:posList": want})
		corpus.RequireValid(t, record)
	}
}

func TestSeries(t *testing.T) {
	day := func(date, west, east string, variables ...string) build.Content {
		return with(file("title", "SST for "+date, "uuid", date, "doi", "10.1/sst", "date_created", date, "time_coverage_start", date, "time_coverage_end", date,
			"geospatial_lon_min", west, "geospatial_lon_max", east, "geospatial_lat_min", "0", "geospatial_lat_max", "1"), variables...)
	}
	first, last := day("2020-01-01", "170", "175", "sst"), day("2021-01-01", "-175", "-170", "sst", "ice")
	if build.Alike(first, day("2021-01-01", "170", "176", "sst")) || build.Alike(first, day("2021-01-01", "170", "175", "ice")) ||
		!build.Alike(first, day("2021-01-01", "170", "175", "sst")) {
		t.Error("files are alike exactly if they have the same variables and box")
	}
	series := build.Series{Files: 367, First: "first.nc", Last: "last.nc"}
	series.Add(first)
	series.Add(last)
	record := series.Record(entry)
	wantValues(t, record, map[string]string{
		"//gmd:hierarchyLevel": "series", "//gmd:citation/*/gmd:title": "SST", "//gmd:identifier/*/gmd:code": "10.1/sst|a",
		"//gmd:CI_Date": "2020-01-01T00:00:00Z creation", "//gco:MemberName/gco:aName": "sst|ice",
		"//gmd:geographicElement": "170 -170 0 1", "//gmd:temporalElement": "2020-01-01T00:00:00Z 2021-01-01T00:00:00Z",
	})
	corpus.RequireValid(t, record)
}

func TestTitleOfASeries(t *testing.T) {
	for _, tt := range [][3]string{
		{"Winds, 1 May 2020 (daily)", "Winds, 2 June 2020 (daily)", "Winds, (daily)"},
		{"Level 4 SST - 20200101", "Level 4 SST - 20200102", "Level 4 SST"},
		{"Old name", "The new name", "The new name"},
		{"sst_20200101.nc", "sst_20200102.nc", "a.nc"},
	} {
		var series build.Series
		series.Add(file("title", tt[0]))
		series.Add(file("title", tt[1]))
		wantValues(t, series.Record(entry), map[string]string{"//gmd:citation/*/gmd:title": tt[2]})
	}
}

var (
	attributeNames = strings.Fields(`title summary id naming_authority doi uuid date_created date_issued date_modified date_metadata_modified
		product_version references creator_name creator_email creator_url creator_type institution publisher_name publisher_url pi_name
		contributor_name contributor_role keywords keywords_vocabulary project platform instrument license comment history source
		processing_level cdm_data_type ISO_Topic_Categories metadata_link geospatial_bounds geospatial_bounds_crs geospatial_lat_min
		geospatial_lat_max geospatial_lon_min geospatial_lon_max geospatial_vertical_min geospatial_vertical_max time_coverage_start
		time_coverage_end units long_name standard_name coverage_content_type`)
	awkwardValues = []string{
		"", " ", ",", "1", "-80", "200", "1e308", "1e-300", "NaN", "-Infinity", "2020-01-01", "0000-01-01", "9999-12-31T23:59:59-12:00", "present",
		"<a href=\"x\">&amp;]]>", "\x00\x1b\xff\uFFFE", "é\r\n\t", "a, b;c", "group", "oceans, Biota", "http://", "http://h:x/", "http://h/[%zz]#a#b",
		"www.example.org", "http://[::1]:80/a b", "http://bücher.example/é?a=\"", "mailto:a@b", "POLYGON((1 1,1 1,1 1,1 1))", "POLYGON((NaN 1))",
	}
)

// awkwardRecord picks every value with pick.
func awkwardRecord(pick func() string) []byte {
	var pairs []string
	for _, name := range attributeNames {
		pairs = append(pairs, name, pick())
	}
	content := file(pairs...)
	content.Variables = []*cf.Variable{{Name: "v" + pick(), Attributes: content.Attributes}}
	content.Extent.Axes = []cf.Axis{{Kind: cf.Time, Size: 2, Resolution: 1e-9, Unit: pick()}}
	metadata := &listing.Metadata{
		Authority: pick(), DataFormat: pick(), Keywords: []listing.Term{{Text: pick(), Vocabulary: pick()}},
		Documentation: []listing.Documentation{{Text: pick(), URL: pick(), Title: pick()}}, Contributors: []listing.Party{{Name: pick(), Role: pick(), URL: pick()}},
	}
	links := build.DataLinks([]listing.Access{{Service: pick(), URL: pick()}})
	return build.Dataset(build.Entry{Identifier: "x", ID: pick(), Name: pick(), Metadata: metadata, Links: links}, content)
}

func wantAcceptable(t *testing.T, data []byte) {
	t.Helper()
	record, err := iso.Parse(data, 0)
	if err != nil {
		t.Fatalf("%v\n%s", err, data)
	}
	for _, finding := range rules.Judge(record, rules.CKAN, rules.Pycsw) {
		if finding.Severity == rules.Error && finding.Name != "pycsw-antimeridian" || finding.Name == "pycsw-section" {
			t.Fatalf("%s: %s\n%s", finding.Name, finding.Detail, data)
		}
	}
}

func TestAnyValuesGiveAValidRecord(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(1, 1)), t.TempDir()
	var files []string
	for i := range 400 {
		record := awkwardRecord(func() string { return awkwardValues[random.IntN(len(awkwardValues))] })
		wantAcceptable(t, record)
		files = append(files, filepath.Join(dir, fmt.Sprint(i)))
		if err := os.WriteFile(files[i], record, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if output, ok := corpus.Xmllint(t, nil, append([]string{"--noout", "--schema", corpus.Path(t, "schemas/schema.xsd")}, files...)...); !ok {
		t.Errorf("%.3000s", regexp.MustCompile(`.* validates\n`).ReplaceAllString(output, ""))
	}
}

func FuzzDataset(f *testing.F) {
	for _, value := range awkwardValues {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) { wantAcceptable(t, awkwardRecord(func() string { return value })) })
}
