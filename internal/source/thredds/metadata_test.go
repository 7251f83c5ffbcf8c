package thredds

import (
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/record/listing"
)

func datasetsIn(t *testing.T, body string) []*Dataset {
	t.Helper()
	document := `<catalog xmlns="` + catalogSpace + `" xmlns:xlink="` + xlinkSpace + `">` + body + `</catalog>`
	catalog, err := Parse(strings.NewReader(document), &url.URL{Scheme: "http", Host: "tds.test", Path: "/thredds/catalog.xml"}, Limits{Depth: 64})
	if err != nil {
		t.Fatal(err)
	}
	return catalog.Datasets
}

func day(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

const described = `<dataset name="top">
	<keyword>not inherited</keyword>
	<metadata inherited="true">
		<authority>org.example</authority><dataType>Grid</dataType><dataFormat>NetCDF</dataFormat>
		<documentation type="Summary">Sea
			temperature</documentation>
		<documentation type="rights" xlink:href="/licence.txt" xlink:title="Licence"/>
		<keyword vocabulary="GCMD">Oceans</keyword><keyword> </keyword><project>Argo</project>
		<creator><name>Lab</name><contact url="http://lab.test/" email="http://lab.test/form"/></creator>
		<publisher><name>Centre</name><contact email="data@centre.test"/></publisher>
		<contributor role="editor">Desk</contributor>
		<date type="created" format="dd/MM/yyyy">02/03/2001</date>
		<variables vocabulary="CF-1.0"><variable name="sst" vocabulary_name="sea_surface_temperature" units="K">SST</variable></variables>
	</metadata>
	<dataset name="a"><dataSize units="bytes">1</dataSize><date type="modified">2020-01-01</date></dataset>
	<dataset name="b"><dataSize units="bytes">1</dataSize><date type="modified">2020-01-02</date></dataset>
	<dataset name="c" authority="org.other"><documentation type="summary">Its own</documentation></dataset>
</dataset>`

func TestMetadataIsInherited(t *testing.T) {
	datasets := datasetsIn(t, described)
	want := &listing.Metadata{
		Authority: "org.example", DataType: "Grid", DataFormat: "NetCDF",
		Documentation: []listing.Documentation{{Type: "summary", Text: "Sea temperature"}, {Type: "rights", URL: "http://tds.test/licence.txt", Title: "Licence"}},
		Keywords:      []listing.Term{{Text: "Oceans", Vocabulary: "GCMD"}},
		Projects:      []listing.Term{{Text: "Argo"}},
		Creators:      []listing.Party{{Name: "Lab", URL: "http://lab.test/"}},
		Publishers:    []listing.Party{{Name: "Centre", Email: "data@centre.test"}},
		Contributors:  []listing.Party{{Name: "Desk", Role: "editor"}},
		Dates:         []listing.Date{{Type: "created", Time: day(2001, 3, 2)}},
		Variables:     []listing.Variable{{Name: "sst", Description: "SST", Units: "K", Vocabulary: "CF-1.0", VocabularyName: "sea_surface_temperature"}},
	}
	if got := datasets[1].Metadata(); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if datasets[1].Metadata() != datasets[2].Metadata() {
		t.Error("the files of a scan do not share their metadata")
	}
	if own := datasets[3].Metadata(); own.Text("summary") != "Its own" || own.Authority != "org.other" || len(own.Keywords) != 1 {
		t.Errorf("a dataset with its own metadata has %+v", own)
	}
	if edited := datasetsIn(t, strings.Replace(described, "Oceans", "Seas", 1)); edited[1].Version() == datasets[1].Version() {
		t.Error("the version does not cover inherited metadata")
	}
}

func TestBoxes(t *testing.T) {
	axes := func(south, height, west, width, units string) string {
		return "<northsouth><start>" + south + "</start><size>" + height + "</size><units>" + units + "</units></northsouth>" +
			"<eastwest><start>" + west + "</start><size>" + width + "</size></eastwest>"
	}
	for coverage, want := range map[string]*listing.Box{
		axes("10.1", "0.2", "-70", "5", "degrees_north"): {West: -70, South: 10.1, East: -65, North: 10.3},
		axes("90.125", "-180.25", "0", "360", ""):        {West: -180, South: -90, East: 180, North: 90},
		axes("0", "10", "170", "20", ""):                 {West: 170, South: 0, East: -170, North: 10},
		axes("0", "10", "-180", "20", ""):                {West: -180, South: 0, East: -160, North: 10},
		"<name>global</name>":                            {West: -180, South: -90, East: 180, North: 90},
		axes("0", "10", "0", "20", "km"):                 nil,
		axes("0", "", "0", "20", ""):                     nil,
	} {
		if got := datasetsIn(t, "<dataset><geospatialCoverage>"+coverage+"</geospatialCoverage></dataset>")[0].Metadata().Box; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", coverage, got, want)
		}
	}
}

func TestPeriods(t *testing.T) {
	for coverage, want := range map[string]*listing.Period{
		`<start>2001-01-01</start><end format="yyyy DDD">2002 032</end>`:   {Start: day(2001, 1, 1), End: day(2002, 2, 1)},
		"<start>2 days since 2001-01-01</start><duration>P1Y2M</duration>": {Start: day(2001, 1, 3), End: day(2002, 3, 3)},
		"<end>2001-01-11</end><duration>10 days</duration>":                {Start: day(2001, 1, 1), End: day(2001, 1, 11)},
		"<start>2001-01-01</start><end>present</end>":                      {Start: day(2001, 1, 1), Ongoing: true},
		"<end>present</end><duration>45 days</duration>":                   {Ongoing: true},
		"<start>2001-01-01</start>":                                        nil,
	} {
		if got := datasetsIn(t, "<dataset><timeCoverage>"+coverage+"</timeCoverage></dataset>")[0].Metadata().Period; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", coverage, got, want)
		}
	}
}

func TestDatesWithAFormat(t *testing.T) {
	for format, text := range map[string]string{
		"dd/MM/yyyy": "02/03/2001", "yyyyddMM": "20010203", "MMM d, yyyy h:mm a": "Mar 2, 2001 12:00 AM",
		"yyyy-MM-dd'T'HH:mm:ss.SSSXXX": "2001-03-02T01:00:00.000+01:00", "wrong": "2001-03-02",
	} {
		d := datasetsIn(t, `<dataset><date type="modified" format="`+format+`">`+text+`</date></dataset>`)[0]
		if got := d.Modified(); !got.Equal(day(2001, 3, 2)) {
			t.Errorf("%s as %s: got %v", text, format, got)
		}
	}
}
