package modifiers_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/rules"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/testdata/records"
)

const repairAll = "repair=ckan,pycsw,geonetwork"

var allCatalogs = []rules.Catalog{rules.CKAN, rules.Pycsw, rules.GeoNetwork}

// soundBuoy is valid, and gives repair nothing to do.
var soundBuoy = strings.NewReplacer(
	`<gmd:northBoundLatitude gco:nilReason="unknown"/>`, `<gmd:northBoundLatitude><gco:Decimal>42</gco:Decimal></gmd:northBoundLatitude>`,
	`<gml:endPosition indeterminatePosition="now"/>`, `<gml:endPosition>2021-01-01</gml:endPosition>`,
	`<gmd:date gco:nilReason="unknown"/>`, `<gmd:date><gmd:CI_Date><gmd:date><gco:Date>2023-05-06</gco:Date></gmd:date><gmd:dateType/></gmd:CI_Date></gmd:date>`,
).Replace(records.Buoy)

func buoyWith(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(soundBuoy) }

// withSides writes "W S E N" into every box, where _ is an empty side.
func withSides(text, sides string) string {
	for i, side := range strings.Fields(sides) {
		name := []string{"west", "south", "east", "north"}[i]
		text = regexp.MustCompile(`(<\w+:`+name+`Bound\w+>\s*<gco:Decimal>)[^<]*`).ReplaceAllString(text, "${1}"+strings.Trim(side, "_"))
	}
	return text
}

func withPeriod(begin, end string) string {
	return buoyWith(">2020-01-01<", ">"+begin+"<", ">2021-01-01<", ">"+end+"<")
}

func parsed(t *testing.T, text string) *iso.Record {
	t.Helper()
	record, err := iso.Parse([]byte(text), 0)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func boxesOf(t *testing.T, text string) string {
	t.Helper()
	var boxes []string
	for _, b := range parsed(t, text).Boxes {
		boxes = append(boxes, strings.Join([]string{b.West, b.South, b.East, b.North}, " "))
	}
	return strings.Join(boxes, ", ")
}

// repaired applies a repair, and checks what it promises of any record: it
// changes one only if the check says so, leaves none of the findings that the
// check says it mends, and has no more to do the second time.
func repaired(t *testing.T, text string, catalogs ...rules.Catalog) string {
	t.Helper()
	spec, separator := "repair", "="
	for _, catalog := range catalogs {
		spec, separator = spec+separator+string(catalog), ","
	}
	repairable := func(text string) []rules.Finding {
		return slices.DeleteFunc(rules.Judge(parsed(t, text), catalogs...), func(f rules.Finding) bool { return !f.Repairable })
	}
	once := apply(t, text, spec)
	if changed, foretold := once != string(parsed(t, text).Bytes), len(repairable(text)) > 0; changed != foretold {
		t.Errorf("%s changed the record: %t, but the check says %t", spec, changed, foretold)
	}
	for _, left := range repairable(once) {
		if left.Name != "datestamp-unreadable" || parsed(t, text).CitationDate != "" { // else it is set on writing
			t.Errorf("%s left %s: %s", spec, left.Name, left.Detail)
		}
	}
	if apply(t, once, spec) != once {
		t.Errorf("%s changed the record a second time", spec)
	}
	return once
}

func TestRepairBoxes(t *testing.T) {
	const kept = "kept"
	for version, base := range map[string]string{
		"ISO 19139": soundBuoy, "ISO 19115-3": string(sample.Entry{UUID: "a", Schema: sample.ISO19115_3}.Record(0)),
	} {
		for sides, want := range map[string]string{
			"-180 -90 180 90":                   kept,
			"170 -20 -170 -10":                  kept,
			"225 15.50 315 60":                  "-135 15.50 -45 60",
			"120 0 260.1 10":                    "120 0 -99.9 10",
			"350 0 10 10":                       "-10 0 10 10",
			"180 0 360 10":                      "-180 0 0 10",
			"200 5 200 5":                       "-160 5 -160 5",
			"0 -90 360 90":                      "-180 -90 180 90",
			"0 -90 357.5 90":                    "-180 -90 180 90",
			"-0.125 -90.125 359.875 90.125":     "-180 -90 180 90",
			"74.16 0 434.08 10":                 "-180 0 180 10",
			"-280 0 80 10":                      "-180 0 180 10",
			"-190 0 -170 10":                    "170 0 -170 10",
			"365 0 370 10":                      "5 0 10 10",
			"170 0 180.00001 10":                "170 0 180 10",
			"1,5 60,25 2,500 50":                "1.5 50 2.500 60.25",
			"200,5 0 210 10":                    "-159.5 0 -150 10",
			"1.0E-5 0 2 1":                      "0.00001 0 2 1",
			"1 _ 2 3":                           "",
			"1 NaN 2 3":                         "",
			"-Infinity 1 2 3":                   "",
			"1 2 3 " + strings.Repeat("9", 309): "",

			"450000 5400000 460000 5500000": kept,
			"450,000 150,000 460,000 9":     kept,
			"43 -124 46 -126":               kept,
			"200 -126 210 10":               kept,
			"-9999.999 0 -9999.999 1":       kept,
			"1.91 45 0.63 46":               kept,
			"12°E 1,5 13°E 2":               kept,
			"0 0 0 0":                       kept,
		} {
			t.Run(fmt.Sprintf("%s/%.30s", version, sides), func(t *testing.T) {
				text := withSides(base, sides)
				if got := repaired(t, text); want == kept && got != text || want != kept && boxesOf(t, got) != want {
					t.Errorf("got %q, want %q", boxesOf(t, got), want)
				}
			})
		}
	}
}

func TestRepairPeriods(t *testing.T) {
	for _, test := range [][4]string{
		{"2021-01-01", "2020-01-01", "2020-01-01", "2021-01-01"},
		{"20201001", "2020/9/30 12:00", "2020-09-30T12:00:00", "2020-10-01"},
		{"2020", "Present", "2020", ""},
		{"2020-06-15", "2020", "2020-06-15", "2020"},
		{"-12000", "1950", "-12000", "1950"},
		{"03/04/2020", "spring", "03/04/2020", "spring"},
	} {
		got := parsed(t, repaired(t, withPeriod(test[0], test[1]))).Periods[0]
		if got.Begin != test[2] || got.End != test[3] {
			t.Errorf("%q gave %+v", test, got)
		}
	}
	wantValues(t, apply(t, withPeriod("2020", "present"), "repair"), "//@indeterminatePosition", "now")
}

func TestRepairOtherFields(t *testing.T) {
	number := func(value string) string { return buoyWith("<gmd:purpose/>", "<gmd:purpose>"+value+"</gmd:purpose>") }
	for _, test := range []struct{ text, path, want string }{
		{records.Bare, "concat(//gmd:fileIdentifier/*, '|', //gmd:title/*)", "sea/a|A & B"},
		{buoyWith("2024-03-01+02:00", "20151214Z"), "//gmd:dateStamp/gco:Date", "2015-12-14Z"},
		{buoyWith("2024-03-01+02:00", ""), "//gmd:dateStamp/gco:Date", "2023-05-06"},
		{buoyWith("2024-03-01+02:00", "03/04/2020"), "//gmd:dateStamp/gco:Date", "03/04/2020"},
		{buoyWith("2023-05-06", "2023-05-06T07:08:09Z"), "//gmd:CI_Date//gco:DateTime", "2023-05-06T07:08:09Z"},
		{buoyWith("2023-05-06", "n/a"), "//gmd:CI_Date/gmd:date[not(*)]/@gco:nilReason", "unknown"},
		{number("<gco:DateTime>2023-05-06</gco:DateTime>"), "//gco:DateTime", "2023-05-06T00:00:00"},
		{number("<gco:Real>-Infinity</gco:Real>"), "//gmd:purpose[not(*)]/@gco:nilReason", "unknown"},
		{number("<gco:Real>0,25</gco:Real>"), "//gco:Real", "0.25"},
		{number("<gco:Real>1,000</gco:Real>"), "//gco:Real", "1,000"},
		{number("<gco:Integer>5.0</gco:Integer>"), "//gco:Integer", "5"},
		{number("<gco:Integer>1:50000</gco:Integer>"), "//gco:Integer", "1:50000"},
		{buoyWith("<gmd:purpose/>", "<gmd:descriptiveKeywords><gmd:MD_Keywords/></gmd:descriptiveKeywords>"), "count(//gmd:descriptiveKeywords)", "1"},
	} {
		wantValues(t, repaired(t, test.text), test.path, test.want)
	}
}

func TestRepairForPycsw(t *testing.T) {
	forPycsw := func(text string) string { return repaired(t, text, rules.Pycsw) }
	box := regexp.MustCompile(`(?s)<gmd:geographicElement>.*</gmd:geographicElement>`).FindString(soundBuoy)
	for text, want := range map[string]string{
		withSides(soundBuoy, "140 0 -120 30"):         "-180 0 180 30, 140 0 -120 30",
		withSides(soundBuoy, "140 0 240 30"):          "-180 0 180 30, 140 0 -120 30",
		withSides(soundBuoy, "1.91 45 0.63 46"):       "1.91 45 0.63 46",
		buoyWith(box, box+withSides(box, "-5 0 1 2")): "-70.5 0 1 42, -70.5 41 -70 42, -5 0 1 2",
	} {
		if got := boxesOf(t, forPycsw(text)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}

	const ends = "concat(//gml:beginPosition, ' ', //gml:endPosition, ' ', //@indeterminatePosition)"
	instant := regexp.MustCompile(`(?s)<gml:TimePeriod.*TimePeriod>`).ReplaceAllString(soundBuoy,
		`<gml:TimeInstant gml:id="t"><gml:timePosition>2020-02-03</gml:timePosition></gml:TimeInstant>`)
	wantValues(t, forPycsw(records.Buoy), ends, "2020-01-01 9999-12-31 now")
	wantValues(t, forPycsw(withPeriod("2020", "")), ends, "2020 9999-12-31 before")
	wantValues(t, forPycsw(withPeriod("", "2020")), ends, "0001-01-01 2020 after")
	wantValues(t, forPycsw(instant), ends, "2020-02-03 2020-02-03 ")
}

func TestRepairKeepsASoundRecord(t *testing.T) {
	if apply(t, soundBuoy, repairAll) != soundBuoy {
		t.Error("its bytes changed")
	}
}

func TestRepairRefusesUnknownNames(t *testing.T) {
	for _, spec := range []string{"repair=dkan", "repair=box-0-360", "repair=ckan,"} {
		_, err := modifiers.Parse(spec, modifiers.Options{})
		wantError(t, spec, err, "ckan, pycsw or geonetwork")
	}
}

func BenchmarkRepairSoundRecord(b *testing.B) {
	data := sample.Entry{UUID: "a", Schema: sample.ISO19115_2}.Record(55_000)
	repair, _ := modifiers.Repair("pycsw")
	for name, modify := range map[string]downloader.Modifier{"plain": func(*downloader.Record) error { return nil }, "repair": repair} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if r, err := downloader.NewRecord(listed, data); err != nil || modify(r) != nil || len(r.Bytes()) != len(data) {
					b.Fatal("the record failed or changed")
				}
			}
		})
	}
}
