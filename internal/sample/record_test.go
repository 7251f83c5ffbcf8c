package sample

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestRecordSize(t *testing.T) {
	for _, size := range []int{5_000, 55_000, 5_000_000} {
		got := get(newTestThredds(ThreddsOptions{RecordSize: size}), bestWithParameters).Body.Len()
		if got < size*9/10 || got > size*12/10 {
			t.Errorf("RecordSize %d gave %d bytes", size, got)
		}
	}
}

func TestRecordsAreValid(t *testing.T) {
	const schema = "../../../shared/schemas/schema.xsd"
	if _, err := os.Stat(schema); err != nil {
		t.Skip("the ISO schemas are not beside the checkout")
	}
	if _, err := exec.LookPath("xmllint"); err != nil {
		t.Skip("xmllint is not installed")
	}
	records := map[string][]byte{
		"tds4": get(newTestThredds(ThreddsOptions{Version: 4, RecordSize: 55_000}), bestWithParameters).Body.Bytes(),
		"tds5": get(newTestThredds(ThreddsOptions{}), bestWithParameters).Body.Bytes(),
		"gmd":  Entry{UUID: "a&b", Parent: "c", Revision: 2}.Record(55_000),
		"gmi":  Entry{UUID: "a", Schema: ISO19115_2}.Record(0),
	}
	dir, args := t.TempDir(), []string{"--nonet", "--noout", "--schema", schema}
	for name, record := range records {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, record, 0o600); err != nil {
			t.Fatal(err)
		}
		args = append(args, path)
	}
	if out, err := exec.Command("xmllint", args...).CombinedOutput(); err != nil {
		t.Errorf("xmllint: %v\n%s", err, out)
	}
}

func TestEverySchemaIsWellFormed(t *testing.T) {
	for schema, want := range map[Schema]string{
		ISO19139: "gmd:MD_Metadata", ISO19115_2: "gmi:MI_Metadata", ISO19115_3: "mdb:MD_Metadata",
		NationalProfile: "che:CHE_MD_Metadata", DublinCore: "simpledc", FeatureCatalogue: "gfc:FC_FeatureCatalogue",
	} {
		root, err := parseXML(Entry{UUID: `<"a">`, Schema: schema}.Record(20_000))
		if err != nil {
			t.Fatalf("%s: %v", schema, err)
		}
		if root.FullTag() != want {
			t.Errorf("%s: root = %s, want %s", schema, root.FullTag(), want)
		}
		for _, element := range root.FindElements("//*") {
			if element.Space != "" && element.NamespaceURI() == "" {
				t.Errorf("%s: the prefix of %s is not declared", schema, element.FullTag())
			}
		}
	}
}
