package fill_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/fill"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/listing"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/testdata/records"
)

const tds = "https://example.org/thredds/"

var (
	start = time.Date(2001, 2, 3, 0, 0, 0, 0, time.UTC)
	known = fill.Dataset{
		ID: "sea/a", Name: "A & B",
		Access: []listing.Access{{Service: "OPENDAP", URL: tds + "dodsC/a.nc"}, {Service: "HTTPServer", URL: tds + "fileServer/a.nc"}},
		Metadata: &listing.Metadata{
			Documentation: []listing.Documentation{
				{Type: "rights", Text: "Free"}, {Type: "summary", Text: "Warm <water>"}, {Type: "rights", Title: "Licence", URL: tds + "licence"},
			},
			Keywords:   []listing.Term{{Text: "sea", Vocabulary: "GCMD"}, {Text: "free"}, {Text: "ice", Vocabulary: "GCMD"}, {Text: "free"}},
			Creators:   []listing.Party{{Name: "Lab", Email: "lab@example.org", URL: "https://example.org/lab"}, {Name: "Ship"}},
			Publishers: []listing.Party{{Name: "Centre"}},
			Dates:      []listing.Date{{Type: "valid"}, {Type: "created", Time: start}},
			Box:        &listing.Box{West: -70.5, South: 10, East: -60, North: 20},
			Period:     &listing.Period{Start: start, Ongoing: true},
		},
	}
)

func apply(t *testing.T, edit func(*iso.Draft, fill.Dataset) error, text string, d fill.Dataset) string {
	t.Helper()
	record, err := iso.Parse([]byte(text), 0)
	if err != nil {
		t.Fatal(err)
	}
	draft := record.Draft()
	if err := edit(draft, d); err != nil {
		t.Fatal(err)
	}
	if record, err = draft.Record(); err != nil {
		t.Fatal(err)
	}
	return string(record.Bytes)
}

func wantValues(t *testing.T, text string, want map[string][]string) {
	t.Helper()
	record, err := downloader.NewRecord(collectors.Ref{}, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for path, values := range want {
		got, err := record.Query(path)
		if diff := cmp.Diff(values, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", path, err, diff)
		}
	}
}

func TestBareRecordGetsAll(t *testing.T) {
	wantValues(t, apply(t, fill.Record, records.Bare, known), map[string][]string{
		"//gmd:fileIdentifier/*":                          {"sea/a"},
		"//gmd:citation/*/gmd:title/*":                    {"A & B"},
		"//gmd:citation//gco:Date":                        {"2001-02-03"},
		"//gmd:abstract/*":                                {"Warm <water>"},
		"//gmd:keyword/* | //gmd:thesaurusName//gco:*":    {"sea", "ice", "GCMD", "free"},
		"/*/gmd:contact//gco:*":                           {"Lab", "lab@example.org"},
		"//gmd:citedResponsibleParty/*/*/gco:*":           {"Lab", "Ship"},
		"//gmd:distributorContact//gco:*":                 {"Centre"},
		"//gmd:useLimitation/*":                           {"Free", "Licence " + tds + "licence"},
		"//gco:Decimal":                                   {"-70.5", "-60", "10", "20"},
		"//gml:beginPosition | //@indeterminatePosition":  {"2001-02-03T00:00:00Z", "now"},
		"//gmd:transferOptions//gmd:URL":                  {tds + "dodsC/a.nc", tds + "fileServer/a.nc"},
		"count(//gmd:*[*][@*[local-name()='nilReason']])": {"0"},
	})
}

func TestISO19115_3(t *testing.T) {
	text := string(sample.Entry{UUID: "u", Schema: sample.ISO19115_3}.Record(0))
	wantValues(t, apply(t, fill.Record, text, known), map[string][]string{
		"/*/mdb:distributionInfo//mrd:onLine//cit:linkage/gco:CharacterString": {tds + "dodsC/a.nc", tds + "fileServer/a.nc"},
		"//mrd:distributorContact//cit:CI_Organisation/cit:name/*":             {"Centre"},
		"local-name(//mri:resourceConstraints/preceding-sibling::*[1])":        {"descriptiveKeywords"},
		"count(//gmd:*)": {"0"},
	})
}

func TestFileNameStandsIn(t *testing.T) {
	wantValues(t, apply(t, fill.Record, records.Bare, fill.Dataset{FileName: "buoy 7.XML"}), map[string][]string{
		"//gmd:fileIdentifier/* | //gmd:title/*": {"buoy 7", "buoy 7"},
	})
}

func TestBlankExtentsGiveWay(t *testing.T) {
	blank := regexp.MustCompile(`(Decimal|Position)>[^<\s]+<`).ReplaceAllString(string(sample.Entry{UUID: "u"}.Record(0)), "$1><")
	wantValues(t, apply(t, fill.Record, blank, known), map[string][]string{
		"//gmd:westBoundLongitude/* | //gml:beginPosition": {"-70.5", "2001-02-03T00:00:00Z"},
	})
}

func TestUnusable(t *testing.T) {
	const note = `<gmd:metadataMaintenance><gmd:MD_MaintenanceInformation><gmd:maintenanceNote><gco:CharacterString>UnidataDD2MI.xsl` +
		`</gco:CharacterString></gmd:maintenanceNote></gmd:MD_MaintenanceInformation></gmd:metadataMaintenance></gmd:MD_Metadata>`
	plain := string(sample.Entry{UUID: "u"}.Record(0))
	ncISO := strings.Replace(plain, "</gmd:MD_Metadata>", note, 1)
	oneLink := apply(t, fill.Record, ncISO, fill.Dataset{Access: known.Access[:1]})
	for name, c := range map[string]struct {
		text    string
		changes bool
	}{
		"no identifier": {strings.Replace(oneLink, ">u<", "> <", 1), true},
		"no title":      {strings.ReplaceAll(oneLink, "gmd:title", "gmd:alternateTitle"), true},
		"no link":       {ncISO, true},
		"one link":      {oneLink, false},
		"not ncISO's":   {plain, false},
	} {
		if changed := apply(t, fill.Unusable, c.text, known) != c.text; changed != c.changes {
			t.Errorf("%s: changed is %t", name, changed)
		}
	}
}

func TestCorpusKeepsItsValuesAndStaysValid(t *testing.T) {
	t.Parallel()
	dir, args := t.TempDir(), []string{"--noout", "--schema", corpus.Path(t, "schemas/schema.xsd")}
	check := func(name, text string, isValid bool) {
		once := apply(t, fill.Record, text, known)
		if apply(t, fill.Record, once, known) != once {
			t.Errorf("%s changes when filled again", name)
		}
		rest := once
		for _, value := range regexp.MustCompile(`>\w[\w .:-]*<`).FindAllString(text, -1) {
			var found bool
			if _, rest, found = strings.Cut(rest, value); !found {
				t.Fatalf("%s lost %s", name, value)
			}
		}
		if path := filepath.Join(dir, name); isValid {
			if err := os.WriteFile(path, []byte(once), 0o600); err != nil {
				t.Fatal(err)
			}
			args = append(args, path)
		}
	}
	check("bare.xml", records.Bare, true)
	for _, row := range corpus.Table(t, "iso/index.tsv") {
		if record, err := iso.Parse(corpus.Read(t, "iso/"+row["file"]), 0); err == nil {
			check(row["file"], string(record.Bytes), row["xsd_valid"] == "true")
		}
	}
	if output, ok := corpus.Xmllint(t, nil, args...); !ok {
		t.Error(regexp.MustCompile(`.* validates\n`).ReplaceAllString(strings.ReplaceAll(output, dir, ""), ""))
	}
}
