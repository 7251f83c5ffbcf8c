package iso

import (
	"testing"

	"github.com/beevik/etree"
	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/internal/sample/corpus"
	"github.com/harvest/harvest/testdata/records"
)

func TestDraftFieldsAreThoseOfTheWrittenRecord(t *testing.T) {
	check := func(t *testing.T, record *Record) {
		draft := record.Draft()
		for _, edit := range []func(*etree.Document) (bool, error){
			func(doc *etree.Document) (bool, error) { return SetIdentifier(doc, "new & <id>") },
			func(doc *etree.Document) (bool, error) {
				Remove(Find(doc.Root(), "extent", "title", "contact")[0])
				return true, nil
			},
			func(doc *etree.Document) (bool, error) { Whole(doc.Root()); return true, nil },
		} {
			if err := draft.Edit(edit); err != nil {
				t.Fatal(err)
			}
			got := *draft.Fields()
			if draft.record != nil {
				t.Fatal("reading the fields wrote the record")
			}
			written, err := draft.Record()
			if err != nil {
				t.Fatal(err)
			}
			want := parse(t, string(written.Bytes))
			got.Spaces = written.Spaces
			if diff := cmp.Diff(want.Fields, got) + cmp.Diff(want.Fields, written.Fields); diff != "" || want.Fingerprint(true) != written.Fingerprint(true) {
				t.Errorf("%s: the fields or the fingerprint differ: %s", record.Title, diff)
			}
		}
	}
	check(t, parse(t, records.Buoy))
	t.Run("corpus", func(t *testing.T) {
		for _, row := range corpus.Table(t, "iso/index.tsv") {
			if record, err := Parse(corpus.Read(t, "iso/"+row["file"]), 0); err == nil && record.HasIdentification {
				check(t, record)
			}
		}
	})
}
