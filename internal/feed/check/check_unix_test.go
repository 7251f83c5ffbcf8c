//go:build unix

package check

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/internal/feed/folder"
)

func TestLinksAndPipes(t *testing.T) {
	dir := contents{"sub/a.xml": record()}.write(t)
	elsewhere := contents{"b.xml": record("buoy-1", "buoy-2")}.write(t)
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe.xml"), 0o644))
	for link, target := range map[string]string{
		"sub/up": "..", "latest": "sub", "self.xml": "self.xml", "dangling.xml": "absent",
		"linked.xml": filepath.Join(elsewhere, "b.xml"), "elsewhere": elsewhere,
	} {
		must(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	linkToDir := filepath.Join(t.TempDir(), "current")
	must(t, os.Symlink(dir, linkToDir))

	want := map[string]string{
		"sub/a.xml": "", "linked.xml": "not-published", "elsewhere/": "linked-folder",
		"pipe.xml": "unreadable", "self.xml": "unreadable not-published", "dangling.xml": "unreadable not-published",
	}
	if diff := cmp.Diff(want, rulesByPath(checked(t, linkToDir, Options{}))); diff != "" {
		t.Error(diff)
	}
}

func TestWhatPublishingPassesOverIsNamed(t *testing.T) {
	dir := contents{
		"a.xml": "", "B.XML": "", "sub/c.d.xml": "", ".e.xml": "", "sub/.old/f.xml": "", "lost+found/g.xml": "", "lost+found.xml": "",
	}.write(t)
	must(t, os.Symlink("a.xml", filepath.Join(dir, "link.xml")))
	var plain sync.Map
	must(t, (&folder.Reader{Path: dir}).Walk(t.Context(), func(e folder.Entry) error {
		if !e.IsLink {
			plain.Store(e.Name, true)
		}
		return nil
	}))
	byPath := rulesByPath(checked(t, dir, Options{}))
	for path, rules := range byPath {
		if _, walked := plain.Load(path); strings.Contains(rules, notPublished.Name) == walked {
			t.Errorf("%s breaks %q, and publishing sees it: %t", path, rules, walked)
		}
	}
	if len(byPath) != 8 {
		t.Errorf("checked %v, want all 8 files", byPath)
	}
}

func TestForbiddenFileAndFolder(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read everything")
	}
	dir := contents{"a.xml": record(), "b.xml": record(), "shut/c.xml": record(), "lost+found/d.xml": record()}.write(t)
	for _, name := range []string{"b.xml", "shut", "lost+found"} {
		must(t, os.Chmod(filepath.Join(dir, name), 0))
		defer os.Chmod(filepath.Join(dir, name), 0o755)
	}
	want := map[string]string{"a.xml": "", "b.xml": "unreadable", "shut/": "unreadable"}
	if diff := cmp.Diff(want, rulesByPath(checked(t, dir, Options{}))); diff != "" {
		t.Error(diff)
	}
}

func TestSchemaWithOddFileNames(t *testing.T) {
	schema := schemaFile(t, smallSchema)
	folder, wantValid := contents{}, map[string]bool{}
	for i, name := range []string{
		"--noout", "-", "a b", "a%20b", "$(x);'\"*", "é#?", "a:1: b", "http:/c", "x validates", "line\nbreak", "50%",
	} {
		valid := i%2 == 0
		for suffix, valid := range map[string]bool{".xml": valid, ".2.xml": !valid} {
			folder[name+suffix], wantValid[name+suffix] = smallRecord(valid), valid
		}
	}
	for path, rules := range rulesByPath(checked(t, folder.write(t), Options{Schema: schema})) {
		if valid := !strings.Contains(rules, schemaInvalid.Name); valid != wantValid[path] {
			t.Errorf("%q: valid is %t", path, valid)
		}
	}
}
