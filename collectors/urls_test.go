package collectors_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/collectors"
)

func TestURLsNameTheirRecords(t *testing.T) {
	type naming struct{ ID, InternalID, FileName string }
	for url, want := range map[string]naming{
		"http://me:secret@h/waf/a%20b.xml#top":              {FileName: "a b.xml"},
		"http://h/":                                         {FileName: "h"},
		"http://h/thredds/iso/sst/a.nc?dataset=sst-Agg":     {ID: "sst-Agg", FileName: "sst_a.nc.xml"},
		"http://h/gn/srv/api/records/f00/formatters/xml":    {ID: "f00", FileName: "GeoNetwork-f00"},
		"http://h/gn/srv/eng/xml.metadata.get?uuid=f00":     {ID: "f00", FileName: "GeoNetwork-f00"},
		"http://h/gn/srv/en/xml.metadata.get?id=7":          {ID: "7", InternalID: "7", FileName: "GeoNetwork-7"},
		"http://h/gn/srv/en/csw?request=GetRecordById&id=a": {ID: "a", FileName: "a"},
	} {
		var got []naming
		for ref, err := range collectors.Collect(t.Context(), collectors.URLs{url}, collectors.Network{}) {
			if err != nil || strings.Contains(ref.URL+ref.Key, "secret") {
				t.Errorf("%s: got %+v, %v", url, ref, err)
			}
			got = append(got, naming{ref.ID, ref.InternalID, ref.FileName})
		}
		if diff := cmp.Diff([]naming{want}, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", url, diff)
		}
	}
}

func TestURLListGoesOnPastABadRow(t *testing.T) {
	list, err := collectors.ReadURLList(strings.NewReader(`Station,url,,station
north,http://h/a.xml,,ignored
twice,http://h/a.xml
planned,
typo,htp://me:secret@h/b.xml
unselected,http://other/c.xml
south,http://h/d.xml`))
	if err != nil {
		t.Fatal(err)
	}
	list.Name, list.Selects = "moorings.csv", []string{"http://h/"}
	var got []string
	for ref, err := range collectors.Collect(t.Context(), list, collectors.Network{}) {
		if err != nil {
			got = append(got, err.Error())
		} else {
			got = append(got, fmt.Sprint(ref.URL, " ", ref.Columns))
		}
	}
	want := []string{
		"http://h/a.xml map[station:north]",
		`moorings.csv line 5: "htp://h/b.xml" does not start with http:// or https://`,
		"http://h/d.xml map[station:south]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("listing (-want +got):\n%s", diff)
	}
}

func TestURLListPassesOverNothingUnseen(t *testing.T) {
	read := func(text string) catalogListing {
		list, err := collectors.ReadURLList(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return listCatalog(t, list)
	}
	read("Our records\nfirst.xml\nhttp://h/b.xml").wantError(t, "line 2")
	read("url,name\nhttp://h/a.xml,\"north\nhttp://h/b.xml,south\"\n").wantError(t, "line 2", "quote")
	if run := read("old,http://h/a.xml\nname,url\nnew,http://h/b.xml"); len(run.refs) != 1 || len(run.reasons(collectors.OutOfReach)) != 1 {
		t.Errorf("%d records, with the decisions %v", len(run.refs), run.decisions)
	}
	if run := read("http://h/get?token=1\nhttp://h/get?token=2\nhttp://h/get?token=2"); len(run.refs) != 2 || run.refs[1].URL != "http://h/get" {
		t.Errorf("records that only a token tells apart: %+v", run.refs)
	}
}
