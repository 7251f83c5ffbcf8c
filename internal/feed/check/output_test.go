package check

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/internal/record/rules"
)

func text(t *testing.T, r *Report) string {
	t.Helper()
	var out strings.Builder
	must(t, r.WriteText(&out))
	return out.String()
}

func TestText(t *testing.T) {
	got := text(t, checked(t, contents{
		"a.xml": record(),
		"b.xml": record("buoy-1", "", "Hourly readings.", ""),
	}.write(t), Options{}))
	const want = `1 of 2 records will be refused or misplaced; --modifier repair would mend 1 of them.

b.xml
  error    no identifier
  warning  no abstract

error in 1 file: no identifier [identifier-missing]
  To take it from the listing, harvest with
    --modifier repair

warning in 1 file: no abstract [abstract-missing]
  data.gov refuses such a record. To repeat the title, harvest with
    --modifier 'default=abstract={{.Title}}'

Checked 2 records: 1 error, 1 warning.
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got := text(t, checked(t, contents{"a.xml": record()}.write(t), Options{})); got != "Checked 1 record: no problems.\n" {
		t.Errorf("a sound folder gave %q", got)
	}
}

func TestCommonProblemDoesNotBuryARareOne(t *testing.T) {
	files := make([]File, 10_000)
	for i := range files {
		files[i] = File{Path: fmt.Sprintf("%05d.xml", i), Identifier: "same"}
	}
	markSharedIdentifiers(files)
	files[9_000].add(notISO, "")
	got := text(t, newReport("iso", files, Options{}))
	for _, want := range []string{"09000.xml\n", "error in 10,000 files: shared identifier", "and 9,998 other files", "--json"} {
		if !strings.Contains(got, want) {
			t.Errorf("the text lacks %q", want)
		}
	}
	if lines := strings.Count(got, "\n"); lines > 3*maxListed {
		t.Errorf("the text has %d lines", lines)
	}
}

func TestTextEscapesControlCharacters(t *testing.T) {
	f := File{Path: "é\x1b[2J\n\x9b.xml"}
	f.add(illFormed, "\u009b\u202e\a")
	got := text(t, newReport("iso", []File{f}, Options{}))
	if want := `é\x1b[2J\n` + "\ufffd.xml\n" + `  error    not well-formed XML: \u009b\u202e\a`; !strings.Contains(got, want) {
		t.Errorf("got %q, want it to hold %q", got, want)
	}
}

func TestJSON(t *testing.T) {
	dir := contents{"iso/a.xml": recordWith(box("200", "10", "210", "20"), "")}.write(t)
	report := checked(t, dir+"/iso", Options{For: []rules.Catalog{rules.Pycsw, rules.CKAN, rules.Pycsw}})
	got, err := json.Marshal(report)
	must(t, err)
	want := `{"folder":"iso","for":["ckan","pycsw"],"records":1,"records_with_errors":1,"records_repairable":1,"errors":1,"warnings":0,` +
		`"kinds":[{"rule":"box-0-360","severity":"error","summary":"longitudes run from 0 to 360","remedy":"` + report.Kinds[0].Remedy + `","files":1}],` +
		`"files":[{"path":"a.xml","identifier":"buoy-1","title":"Wave heights","date_stamp":"2024-03-04",` +
		`"boxes":[{"west":200,"south":10,"east":210,"north":20,"severity":"error"}],` +
		`"problems":[{"rule":"box-0-360","severity":"error",` +
		`"message":"longitudes run from 0 to 360: west 200, east 210 should be -160, -150","repairable":true}],"repairable":true}]}`
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Error(diff)
	}
}
