package downloader_test

import (
	"bytes"
	"errors"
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

// harvestFixture runs the harvest that wrote a folder of testdata/format-*.
func harvestFixture(t *testing.T, server fs.FS, dir string, names ...string) []*downloader.Report {
	var tasks []downloader.Task
	for _, name := range names {
		d := downloader.XmlDownloader{
			Dir: dir, Name: name, Namer: namers.Basename, Prune: true, Index: true,
			Modifiers: []downloader.Modifier{
				must(modifiers.Drop("/*/gmd:fileIdentifier/*[. = 'draft']")), modifiers.Unique, modifiers.Stamp,
			},
			Network: collectors.Network{Transport: http.NewFileTransportFS(server)},
		}
		tasks = append(tasks, downloader.Task{Downloader: d, Source: collectors.Thredds{URL: "https://tds.example.org/thredds/catalog.xml"}})
	}
	return downloader.RunAll(t.Context(), tasks...)
}

// The fixtures stand for users' folders. They are never written again: a later
// format adds one of its own.
func TestStoredFoldersOpenWhole(t *testing.T) {
	for fixture, sources := range map[string][]string{"format-1/folder": {""}, "format-1/shared": {"A", "B"}, "format-2/shared": {"A", "B"}} {
		t.Run(fixture, func(t *testing.T) {
			dir, server := t.TempDir(), t.TempDir()
			if err := errors.Join(os.CopyFS(dir, os.DirFS("../testdata/"+fixture)), os.CopyFS(server, os.DirFS("../testdata/format-1/server"))); err != nil {
				t.Fatal(err)
			}
			if status := must(downloader.Status(dir)); status[0].Files != 4 {
				t.Errorf("status %+v", status)
			}

			// Only a state that is understood knows that the withdrawn file may go.
			before, catalog := snap(t, dir), filepath.Join(server, "thredds", "catalog.xml")
			without := regexp.MustCompile(`.*"old.nc".*`).ReplaceAll(must(os.ReadFile(catalog)), nil)
			if err := os.WriteFile(catalog, without, 0o666); err != nil {
				t.Fatal(err)
			}
			removed := 0
			for _, report := range harvestFixture(t, os.DirFS(server), dir, sources...) {
				if removed += report.Removed; report.Unchanged != 3 || report.Dropped != 2 || report.Err != nil || len(report.Notices) > 0 {
					t.Errorf("report %+v", report)
				}
			}
			if delete(before, "old.nc.xml"); removed != 1 || !maps.Equal(before, snap(t, dir)) {
				t.Errorf("%d files were removed, and of %v there are %v", removed, before.names(), snap(t, dir).names())
			}
			if bytes.Contains(must(os.ReadFile(filepath.Join(dir, "index.html"))), []byte("old.nc")) {
				t.Error("the index was not recognised and updated")
			}
		})
	}
}
