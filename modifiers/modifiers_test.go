package modifiers_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/testdata/records"
)

const tds = "https://example.org/thredds/"

var listed = collectors.Ref{URL: tds + "iso/a.nc", ID: "sea/a", Name: "A & B", Access: []collectors.Access{
	{Service: "OPENDAP", URL: tds + "dodsC/a.nc"}, {Service: "HTTPServer", URL: tds + "fileServer/a.nc"},
	{Service: "WMS", URL: tds + "wms/a.nc"}, {Service: "WCS", URL: tds + "wcs/a.nc"},
	{Service: "NetcdfSubset", URL: tds + "ncss/a.nc"}, {Service: "UDDC", URL: tds + "uddc/a.nc"},
}}

func newRecord(t *testing.T, text string) *downloader.Record {
	t.Helper()
	r, err := downloader.NewRecord(listed, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// try runs the modifiers that specs name, up to the first that fails.
func try(t *testing.T, text string, specs ...string) (*downloader.Record, error) {
	t.Helper()
	r := newRecord(t, text)
	for _, spec := range specs {
		modify, err := modifiers.Parse(spec, modifiers.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if err := modify(r); err != nil {
			return r, err
		}
	}
	return r, nil
}

func apply(t *testing.T, text string, specs ...string) string {
	t.Helper()
	r, err := try(t, text, specs...)
	if err != nil {
		t.Fatalf("%v: %v", specs, err)
	}
	return string(r.Bytes())
}

func wantValues(t *testing.T, text, path string, want ...string) {
	t.Helper()
	got, err := newRecord(t, text).Query(path)
	if diff := cmp.Diff(append([]string{}, want...), got); diff != "" || err != nil {
		t.Errorf("%s: %v\n%s", path, err, diff)
	}
}

func wantError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", what, err, want)
	}
}

func TestToISO19115_2(t *testing.T) {
	expand := strings.NewReplacer("GMD", `"`+iso.GMD+`"`, "GMI", `"`+iso.GMI+`"`, "XSI", `"`+iso.XSI+`"`,
		"OLD", `"`+iso.OldGML+`"`, "GML", `"`+iso.GML+`"`, "GEONET", `"`+iso.GeoNetwork+`"`).Replace
	for before, want := range map[string]string{
		`<!--c--><MD_Metadata xmlns=GMD id='a' ><x y='&#65;'/></MD_Metadata >`: `<!--c--><gmi:MI_Metadata xmlns=GMD id='a' xmlns:gmi=GMI ><x y='&#65;'/></gmi:MI_Metadata>`,
		`<g:MD_Metadata xmlns:gmi=GMI xmlns:g=GMD xmlns:s=XSI s:type="g:T"/>`:  `<gmi:MI_Metadata xmlns:gmi=GMI xmlns:g=GMD xmlns:s=XSI/>`,
		`<MD_Metadata xmlns=GMD><info xmlns=GEONET><id/></info></MD_Metadata>`: `<gmi:MI_Metadata xmlns=GMD xmlns:gmi=GMI></gmi:MI_Metadata>`,
		`<MD_Metadata xmlns=GMD><Point xmlns=OLD/></MD_Metadata>`: `<gmi:MI_Metadata xmlns=GMD xmlns:gmi=GMI>` +
			`<Point xmlns=GML xmlns:gml=GML gml:id="harvest-gml-1"/></gmi:MI_Metadata>`,
		`<DS_Series xmlns=GMD/>`: `<DS_Series xmlns=GMD/>`,
	} {
		if got := apply(t, expand(before), "iso19115-2"); got != expand(want) {
			t.Errorf("got  %s\nwant %s", got, expand(want))
		}
	}
	_, err := try(t, expand(`<MD_Metadata xmlns=GMD xmlns:gmi="urn:other"><gmi:a/></MD_Metadata>`), "iso19115-2")
	wantError(t, "a taken prefix", err, "uses the prefix gmi")
}

func TestToISO19139(t *testing.T) {
	got := apply(t, records.Bare, "iso19139")
	wantValues(t, got, "//gmi:*")
	wantValues(t, got, "count(/gmd:MD_Metadata/gmd:contentInfo/gmd:MD_CoverageDescription/*)", "2")
	removed, err := newRecord(t, records.Bare).Rewrap("gmd:MD_Metadata")
	if diff := cmp.Diff([]string{"gmi:rangeElementDescription", "gmi:acquisitionInformation"}, removed); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestFillAddsWhatIsMissing(t *testing.T) {
	got := apply(t, records.Bare, "fill")
	wantValues(t, got, "//gmd:fileIdentifier/gco:* | //gmd:title/gco:*", "sea/a", "A & B")
	wantValues(t, got, "//gmd:URL", tds+"dodsC/a.nc", tds+"fileServer/a.nc", tds+"wms/a.nc?service=WMS&version=1.3.0&request=GetCapabilities",
		tds+"wcs/a.nc?service=WCS&version=1.0.0&request=GetCapabilities", tds+"ncss/a.nc/dataset.html")
}

func TestFillOverwritesNothing(t *testing.T) {
	got := apply(t, records.Buoy, "fill", `replace=//gmd:URL=|example.org(.*dodsC.*)|proxied\1.html|`, "fill")
	wantValues(t, got, "//gmd:fileIdentifier/* | //gmd:title/*", "buoy/7", "Température at Buoy 7")
	wantValues(t, got, "count(//gmd:URL)", "5")
}

func TestIdentifier(t *testing.T) {
	for name, text := range map[string]string{
		"anchor":  strings.Replace(records.Buoy, "<gco:CharacterString>buoy/7</gco:CharacterString>", `<gmx:Anchor xlink:href="a">x:sea/a</gmx:Anchor>`, 1),
		"nil":     records.Bare,
		"absent":  apply(t, records.Buoy, "remove=//gmd:fileIdentifier"),
		"19115-3": string(sample.Entry{UUID: "u", Schema: sample.ISO19115_3}.Record(0)),
		"profile": string(sample.Entry{UUID: "u", Schema: sample.NationalProfile}.Record(0)),
	} {
		t.Run(name, func(t *testing.T) {
			got := apply(t, text, "identifier=x:{{.ID}}")
			wantValues(t, got, "/*/gmd:fileIdentifier/gco:CharacterString | /*/mdb:metadataIdentifier//mcc:code/gco:CharacterString", "x:sea/a")
			wantValues(t, got, "/*/gmd:fileIdentifier/gmx:Anchor | /*/gmd:fileIdentifier/@*")
		})
	}
	_, err := try(t, records.Bare, "identifier={{.Title}}")
	wantError(t, "no title", err, "empty identifier")
}

func TestDropAndRequire(t *testing.T) {
	for spec, want := range map[string]string{
		"drop=//gmd:keyword[. = 'draft']": "dropped", "drop=//gmd:none": "kept", "drop=count(//gmd:keyword) > 3": "kept",
		"require=//gmd:title": "kept", "require=//gmd:keyword = 'final'": "failed",
	} {
		_, err := try(t, records.Buoy, spec)
		got := "kept"
		if _, drops := errors.AsType[*downloader.DropError](err); drops {
			got = "dropped"
		} else if err != nil {
			got = "failed"
		}
		if got != want {
			t.Errorf("%s: %s, want %s", spec, got, want)
		}
	}
}

func TestShow(t *testing.T) {
	var out strings.Builder
	err := modifiers.Show(&out)(newRecord(t, records.Buoy))
	if want := `iso/a.nc" root=gmd:MD_Metadata identifier="buoy/7" title="Température at Buoy 7"`; err != nil || !strings.Contains(out.String(), want) {
		t.Errorf("got %s, %v", &out, err)
	}
}

func TestBadSpecsFailAtOnce(t *testing.T) {
	for spec, want := range map[string]string{
		"rewrap":                   "use iso19115-2, iso19139",
		"fill=all":                 "takes no argument",
		"remove":                   "needs an argument",
		"identifier={{.Id}}":       "no field .Id",
		"set=//gmd:a[. = 'b']":     "write set=XPATH=VALUE",
		"set=count(//gmd:a)=1":     "must select nodes",
		"set=//gmd:a={{":           "bad template",
		"replace=//gmd:a":          "write replace=",
		"replace=//gmd:a=/a/b/c/":  "another delimiter",
		"replace=//gmd:a=/(/b/":    "bad pattern",
		`replace=//gmd:a=/a/\1/`:   `no group \1`,
		"remove=//gdm:a":           "gdm",
		"remove=sum('a')":          "bad XPath",
		"drop=//gmd:a]":            "bad XPath",
		"exec='open":               "closing every quote",
		"exec=./no-such-program a": "install it, or give its path",
	} {
		_, err := modifiers.Parse(spec, modifiers.Options{})
		wantError(t, spec, err, want)
	}
}
