package check

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/harvest/harvest/internal/sample/corpus"
)

const smallSchema = `<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="http://www.isotc211.org/2005/gmd">
<element name="MD_Metadata" type="integer"/></schema>`

func smallRecord(valid bool) string {
	value := map[bool]string{true: "1", false: "one"}[valid]
	return `<MD_Metadata xmlns="http://www.isotc211.org/2005/gmd">` + value + `</MD_Metadata>`
}

func requireXmllint(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("xmllint"); err != nil {
		t.Skip("xmllint is not installed")
	}
}

func schemaFile(t *testing.T, text string) string {
	t.Helper()
	requireXmllint(t)
	return filepath.Join(contents{"my schemas/s.xsd": text}.write(t), "my schemas", "s.xsd")
}

func schemaMessage(f File) string {
	if at := slices.IndexFunc(f.Problems, func(p Problem) bool { return p.Rule == schemaInvalid.Name }); at >= 0 {
		return f.Problems[at].Message
	}
	return ""
}

func TestSchemaFaultsGoToTheirFiles(t *testing.T) {
	// libxml2 refuses a name this long, and then gives no verdict on the file.
	beyondXmllint := strings.Replace(smallRecord(true), ">1<", "><"+strings.Repeat("n", 60_000)+"/><", 1)
	dir := contents{
		"a.xml": beyondXmllint, "b.xml": smallRecord(false), "c.xml": smallRecord(true), "d.xml": "<cut",
	}.write(t)
	files := checked(t, dir, Options{Schema: schemaFile(t, smallSchema)}).Files
	for i, want := range []string{"xmllint could not read it", "line 1: Element 'MD_Metadata': 'one' is not a valid value", "", ""} {
		if got := schemaMessage(files[i]); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", files[i].Path, got, want)
		}
	}
}

func TestUnusableSchemaIsOneError(t *testing.T) {
	dir := contents{"a.xml": record()}.write(t)
	for schema, want := range map[string]string{
		schemaFile(t, "<schema"): "does not compile",
		schemaFile(t, strings.Replace(smallSchema, "integer", "absent", 1)): "absent",
		filepath.Join(dir, "absent.xsd"):                                    "cannot read the schema",
		dir:                                                                 "is not a file",
	} {
		if _, err := Folder(t.Context(), dir, Options{Schema: schema}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMissingXmllintSaysHowToInstallIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := Folder(t.Context(), contents{"a.xml": record()}.write(t), Options{Schema: "s.xsd"})
	if !errors.Is(err, ErrNoXmllint) || !strings.Contains(err.Error(), "libxml2-utils") {
		t.Errorf("got %v", err)
	}
}

func TestBatchesFitACommandLine(t *testing.T) {
	for _, nameLength := range []int{5, 250} {
		files := make([]*File, 1234)
		for i := range files {
			files[i] = &File{Path: strings.Repeat("n", nameLength)}
		}
		all := batches(files)
		if !slices.Equal(slices.Concat(all...), files) {
			t.Errorf("names of %d bytes: the batches do not add up to the files", nameLength)
		}
		for _, batch := range all {
			if len(batch) > maxBatchFiles || len(batch)*(nameLength+len("./ ")) > maxBatchBytes {
				t.Errorf("a batch has %d names of %d bytes", len(batch), nameLength)
			}
		}
	}
}

func TestSchemaAgreesWithTheCorpusIndex(t *testing.T) {
	requireXmllint(t)
	report := checked(t, corpus.Path(t, "corpus/iso"), Options{Schema: corpus.Path(t, "schemas/schema.xsd")})
	valid := map[string]bool{}
	for _, f := range report.Files {
		valid[f.Path] = f.isRecord && schemaMessage(f) == ""
	}
	for _, row := range corpus.Table(t, "iso/index.tsv") {
		if got := valid[row["file"]]; got != (row["xsd_valid"] == "true") {
			t.Errorf("%s: valid is %t", row["file"], got)
		}
	}
}
