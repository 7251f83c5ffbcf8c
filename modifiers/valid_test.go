package modifiers_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/testdata/records"
)

func TestValidRecordsStayValid(t *testing.T) {
	t.Parallel()
	valid := map[string]string{"buoy.xml": records.Buoy, "bare.xml": records.Bare}
	for _, row := range corpus.Table(t, "iso/index.tsv") {
		if row["xsd_valid"] == "true" {
			valid[row["file"]] = string(corpus.Read(t, "iso/"+row["file"]))
		}
	}
	dir, args := t.TempDir(), []string{"--noout", "--schema", corpus.Path(t, "schemas/schema.xsd")}
	save := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, path)
	}
	for file, text := range valid {
		for _, spec := range []string{"iso19115-2", "iso19139", "fill", "identifier=x"} {
			once := apply(t, text, spec)
			if apply(t, once, spec) != once {
				t.Errorf("%s: %s is not idempotent", file, spec)
			}
			save(spec+"-"+file, once)
		}
		save("stamp-"+file, stamped(t, text))
		save("set-"+file, refilled(t, text))
	}
	if output, ok := corpus.Xmllint(t, nil, args...); !ok {
		t.Error(regexp.MustCompile(`.* validates\n`).ReplaceAllString(strings.ReplaceAll(output, dir, ""), ""))
	}
}

func stamped(t *testing.T, text string) string {
	t.Helper()
	record, err := iso.Parse([]byte(text), 0)
	if err == nil {
		record, err = record.WithDateStamp("2030-01-02T03:04:05Z")
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(record.Bytes)
}

// refilled empties every property that holds a value, and then sets each empty
// one that set does not refuse. The value suits a text, number, date or URL.
func refilled(t *testing.T, text string) string {
	t.Helper()
	r := newRecord(t, apply(t, text, "remove=//gmd:*/*[not(*)][self::gco:* or self::gmd:URL or @codeList]"))
	err := r.Edit(func(doc *etree.Document) (edited bool, _ error) {
		iso.Walk(doc.Root(), func(e *etree.Element) bool {
			if len(e.ChildElements()) > 0 || e.NamespaceURI() == iso.GML || strings.TrimSpace(e.Text()) != "" {
				return true
			}
			changed, _ := iso.SetValue(e, "2024")
			edited = edited || changed
			return false
		})
		return edited, nil
	})
	if err != nil || !strings.Contains(string(r.Bytes()), ">2024<") {
		t.Fatalf("nothing was set: %v", err)
	}
	return string(r.Bytes())
}
