package webindex

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/harvest/harvest/internal/mirror/disk"
	"github.com/harvest/harvest/testdata/records"
)

func TestSubfolderReplacedByALinkStaysListed(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "sub")
	record := &fstest.MapFile{Data: []byte(records.Buoy)}
	must(os.CopyFS(root, fstest.MapFS{"a.xml": record, "_sub 1/b+é.xml": record}))
	dir, err := disk.Lock(root)
	must(err)
	defer dir.Close()
	update := func() string {
		must(Update(dir, true, func(string) bool { return false }))
		page, err := dir.ReadFile(name)
		must(err)
		return string(page)
	}
	before := update()

	must(os.Rename(dir.Path("_sub 1"), elsewhere))
	if err := os.Symlink(elsewhere, dir.Path("_sub 1")); err != nil {
		t.Skip(err)
	}
	must(os.Symlink("a.xml", dir.Path("never-listed.xml")))
	if after := update(); after != before {
		t.Errorf("the page changed from\n%s\nto\n%s", before, after)
	}
	must(os.RemoveAll(elsewhere))
	if rows := hrefPattern.FindAllString(update(), -1); len(rows) != 1 {
		t.Errorf("the page lists %q, want only a.xml", rows)
	}
}

func TestPageOfAnEarlierReleaseIsKeptTrue(t *testing.T) {
	const earlier = "<!DOCTYPE html>\n<html><head><meta charset=\"utf-8\"><meta name=\"generator\" content=\"harvest\">" +
		"<title>Records</title></head><body><pre>\n" +
		"<br>03/04/2026 03:30:00 PM 18342 <A HREF=\"gone.xml\">gone.xml</a> 2026-03-04 15:30:00\n</pre></body></html>\n"
	root := t.TempDir()
	if err := os.CopyFS(root, fstest.MapFS{name: {Data: []byte(earlier)}, "a.xml": {Data: []byte(records.Buoy)}}); err != nil {
		t.Fatal(err)
	}
	dir, err := disk.Lock(root)
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	if err := Update(dir, false, func(string) bool { return false }); err != nil {
		t.Fatal(err)
	}
	page, _ := dir.ReadFile(name)
	if rows := hrefPattern.FindAllString(string(page), -1); len(rows) != 1 || rows[0] != `<A HREF="a.xml"` {
		t.Errorf("the page lists %q, want only a.xml", rows)
	}
}
