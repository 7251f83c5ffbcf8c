package modifiers_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/testdata/records"
)

func TestEditsChangeNothingElse(t *testing.T) {
	const text = "<gco:CharacterString>x</gco:CharacterString>"
	// Each edit must equal, under C14N, these replacements in the source.
	for spec, replacements := range map[string][]string{
		"identifier={{.ID}}":                       {"buoy/7", "sea/a"},
		"set=//gmd:title={{.Name}} <1>":            {"Température at Buoy 7", "A &amp; B &lt;1>"},
		"set=//gmd:abstract//text()=]]>":           {"<![CDATA[Depth < 5 m]]>", "]]&gt;"},
		"set=//gmd:keyword[. = 'sst']=a=b":         {">sst<", ">a=b<"},
		"set=//gmd:language=":                      {">eng<", "><"},
		"set=/*/@uuid=a\nb":                        {"'b7'", "'a&#10;b'"},
		"set=//gmd:purpose=x":                      {"<gmd:purpose/>", "<gmd:purpose>" + text + "</gmd:purpose>"},
		"set=//gmd:individualName=x":               {`individualName gco:nilReason="withheld"/>`, "individualName>" + text + "</gmd:individualName>"},
		"set=//gmd:editionDate=2020":               {"editionDate/>", "editionDate><gco:Date>2020</gco:Date></gmd:editionDate>"},
		"set=//gmd:northBoundLatitude=42":          {`Latitude gco:nilReason="unknown"/>`, "Latitude><gco:Decimal>42</gco:Decimal></gmd:northBoundLatitude>"},
		"set=//gmd:dateStamp=2020-01-01T00:00:00":  {"Date>2024-03-01+02:00</gco:Date", "DateTime>2020-01-01T00:00:00</gco:DateTime"},
		"set=//gmd:role=owner":                     {"author", "owner"},
		"set=//gml:endPosition=2021":               {` indeterminatePosition="now"/>`, ">2021</gml:endPosition>"},
		`replace=//*=/(ocea|draf)(.)/\1\2s/`:       {">ocean<", ">oceans<", ">draft<", ">drafts<"},
		"replace=//gmd:title=/\\s/_/":              {" at Buoy 7", "_at_Buoy_7"},
		"replace=//@xlink:href=|^http:|https:|":    {"http://example", "https://example"},
		"remove=/*/@uuid":                          {"uuid='b7'", ""},
		"remove=//gmd:purpose | //gmd:editionDate": {"\n      <gmd:purpose/>", "", "\n          <gmd:editionDate/>", ""},
	} {
		t.Run(spec, func(t *testing.T) {
			got, want := apply(t, records.Buoy, spec), strings.NewReplacer(replacements...).Replace(records.Buoy)
			if diff := cmp.Diff(corpus.Canonical(t, []byte(want)), corpus.Canonical(t, []byte(got))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestIdleEditsKeepTheBytes(t *testing.T) {
	for _, spec := range []string{
		"identifier=buoy/7", "set=//gmd:title={{.Title}}", "set=//gmd:role=author", "set=/*/@uuid=b7", "set=//gmd:none=x",
		"replace=//*=/absent/x/", "replace=//*=/ocean/ocean/", "remove=//gmd:none", "drop=false()", "require=/*", "iso19139", "stamp", "unique",
	} {
		if apply(t, records.Buoy, spec) != records.Buoy {
			t.Errorf("%s changed the bytes", spec)
		}
	}
}

func TestEditsThatWouldDamageTheStructureFail(t *testing.T) {
	emptied := apply(t, records.Buoy, "remove=//gmd:EX_TemporalExtent/*")
	for spec, want := range map[string]string{
		"set=/=x":                          "holds other elements",
		"set=/*=x":                         "holds other elements",
		"set=//gmd:contact=x":              "<gmd:contact> holds other elements",
		"set=//gmd:CI_ResponsibleParty=x":  "holds other elements",
		"set=//gmd:temporalElement=x":      "holds other elements",
		"set=//gmd:EX_TemporalExtent=x":    "holds other elements",
		"set=//gmd:contactInfo=x":          "not known to take a plain value",
		"set=//gmd:CI_Citation/gmd:date=x": "not known to take a plain value",
		"set=//gmd:title/text()=x":         "leave out text()",
		"remove=/*":                        "use drop",
		"remove=/":                         "use drop",
	} {
		r, err := try(t, emptied, spec)
		if wantError(t, spec, err, want); string(r.Bytes()) != emptied {
			t.Errorf("%s changed the record", spec)
		}
	}
}

func TestTextAndCDataAreOneNode(t *testing.T) {
	const start, end = `<gmd:MD_Metadata xmlns:gmd="http://www.isotc211.org/2005/gmd"><a>`, `</a></gmd:MD_Metadata>`
	for spec, want := range map[string]string{
		"set=//a/text()=new": "new", "replace=//a=/x<y/z/": "z", "remove=//a/text()": "", "replace=//a=/none/z/": "x<![CDATA[<]]>y",
	} {
		if got := apply(t, start+"x<![CDATA[<]]>y"+end, spec); got != start+want+end {
			t.Errorf("%s gave %s", spec, got)
		}
	}
	if _, err := try(t, start+end, "remove=//namespace::gmd"); err == nil {
		t.Error("a namespace was taken for an attribute")
	}
}
