package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/sample"
)

// The fixture was published by commit 97e5a82, to a catalog at 127.0.0.1:18642.
func TestPublishingStateOfFormat1CarriesOn(t *testing.T) {
	catalog, dir := sample.NewPycsw(sample.PycswOptions{Transactions: true}), t.TempDir()
	for _, id := range []string{"buoy/7", "buoy/8", "3b75a85b-dd7f-4de2-9a67-f82d85dccfe5", "579cb961-cbe8-4121-b1d3-aa0d01c95ba9"} {
		catalog.Put(sample.Entry{UUID: id})
	}
	host := strings.TrimPrefix(serve(t, catalog), "http://")
	t.Setenv("CATALOG_HOST", host)
	if err := os.CopyFS(dir, os.DirFS("../../testdata/format-1-publish")); err != nil {
		t.Fatal(err)
	}
	stateFor := func(host string) string {
		return filepath.Join(dir, "iso/.harvest/publish-"+digest.Strings("csw", host, "/csw", "").String()+".log")
	}
	if err := os.Rename(stateFor("127.0.0.1:18642"), stateFor(host)); err != nil {
		t.Fatal(err)
	}
	job := filepath.Join(dir, "job.yaml")

	harvest(t, 0, "run", job).says("catalog: 3 unchanged (complete)")
	os.Remove(filepath.Join(dir, "iso/sub/buoy.xml"))
	harvest(t, 0, "run", job).says("catalog: 2 unchanged, 1 withdrawn (complete)")
	if left := catalog.Entries(); len(left) != 3 || left[0].UUID != "buoy/8" {
		t.Errorf("the catalog has %+v, want all but buoy/7; the state had withdrawn buoy/8 before", left)
	}
}

func TestOnlyOneTargetSparesWhatTheOtherFolderHolds(t *testing.T) {
	catalog, dir := sample.NewPycsw(sample.PycswOptions{Transactions: true}), t.TempDir()
	write := func(name string, data []byte) {
		os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777)
		os.WriteFile(filepath.Join(dir, name), data, 0o666)
	}
	write("job.yaml", fmt.Appendf(nil, `
publish:
  - {name: first, dir: A, prune: true, csw: %[1]s/csw}
  - {name: second, dir: B, prune: true, csw: %[1]s/csw/}
`, serve(t, catalog)))
	write("A/a.xml", sample.Entry{UUID: "a"}.Record(0))
	write("A/x.xml", sample.Entry{UUID: "x", Title: "From A"}.Record(0))
	write("B/b.xml", sample.Entry{UUID: "b"}.Record(0))
	job := filepath.Join(dir, "job.yaml")
	wantTitle := func(want string) {
		t.Helper()
		if x, _ := catalog.Entry("x"); x.Title != want {
			t.Fatalf("x has the title %q in the catalog, want %q", x.Title, want)
		}
	}
	harvest(t, 0, "run", job)

	os.Remove(filepath.Join(dir, "A/x.xml"))
	write("B/x.xml", sample.Entry{UUID: "x", Title: "From B"}.Record(0))
	harvest(t, 0, "run", job, "--dry-run").prints("would be updated x.xml")
	harvest(t, 0, "run", job, "--only", "first")
	wantTitle("From A")
	harvest(t, 0, "run", job).says("publish second: 1 updated")
	wantTitle("From B")
}
