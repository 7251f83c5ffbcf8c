package downloader_test

import (
	"bytes"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/namers"
)

// harvestFixture runs the harvest that wrote testdata/format-1/folder.
func harvestFixture(t *testing.T, server fs.FS, dir string) *downloader.Report {
	d := downloader.XmlDownloader{
		Dir: dir, Namer: namers.Basename, Prune: true, Index: true,
		Modifiers: []downloader.Modifier{
			must(modifiers.Drop("/*/gmd:fileIdentifier/*[. = 'draft']")), modifiers.Unique, modifiers.Stamp,
		},
		Network: collectors.Network{Transport: http.NewFileTransportFS(server)},
	}
	return must(d.Run(t.Context(), collectors.Thredds{URL: "https://tds.example.org/thredds/catalog.xml"}))
}

// The fixture stands for users' folders. It is never written again: a later
// format adds a fixture of its own.
func TestAFolderOfFormat1OpensWhole(t *testing.T) {
	root := t.TempDir()
	if err := os.CopyFS(root, os.DirFS("../testdata/format-1")); err != nil {
		t.Fatal(err)
	}
	dir, catalog := filepath.Join(root, "folder"), filepath.Join(root, "server", "thredds", "catalog.xml")
	if status := must(downloader.Status(dir)); len(status) != 1 || status[0].Files != 4 {
		t.Errorf("status %+v", status)
	}

	// Only a state that is understood knows that the withdrawn file may go.
	before := snap(t, dir)
	without := regexp.MustCompile(`.*"old.nc".*`).ReplaceAll(must(os.ReadFile(catalog)), nil)
	if err := os.WriteFile(catalog, without, 0o666); err != nil {
		t.Fatal(err)
	}
	report := harvestFixture(t, os.DirFS(filepath.Join(root, "server")), dir)
	if got := countsOf(report); got != (counts{Unchanged: 3, Dropped: 2, Removed: 1}) || len(report.Notices) > 0 {
		t.Errorf("got %+v, %v", got, report.Notices)
	}
	if delete(before, "old.nc.xml"); !maps.Equal(before, snap(t, dir)) {
		t.Error("files that did not change were touched")
	}
	if bytes.Contains(must(os.ReadFile(filepath.Join(dir, "index.html"))), []byte("old.nc")) {
		t.Error("the index was not recognised and updated")
	}
}
