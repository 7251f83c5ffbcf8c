package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/harvest/harvest/internal/mirror/disk"
)

func TestHarvestedFilesShowTheirOrigin(t *testing.T) {
	const url = "https://tds.example.org/thredds/iso/tide-copy.nc?"
	for _, format := range []string{"format-1", "format-2"} {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS("../../../testdata/"+format+"/shared")))
		must(t, os.WriteFile(filepath.Join(dir, "z-theirs.xml"), []byte(record()), 0o644))
		report := checked(t, dir, Options{})
		if got := text(t, report); !strings.Contains(got, "tide-copy.nc.xml\n  source   A\n  url      "+url) {
			t.Errorf("%s: the text lacks the origin:\n%s", format, got)
		}
		if theirs := report.Files[4]; theirs.Source != "" || theirs.URL != "" {
			t.Errorf("%s: a file that was not harvested has an origin: %+v", format, theirs)
		}

		running, err := disk.Lock(dir)
		must(t, err)
		defer running.Close()
		for _, step := range []struct{ file, content, source, url string }{
			{"lock-is-held", "", "A", url},
			{"runs.json", "[{", "", url},
			{"records.log", "damaged\n", "", ""},
			{"version", "99", "", ""},
		} {
			must(t, os.WriteFile(filepath.Join(dir, disk.StateDir, step.file), []byte(step.content), 0o644))
			f := checked(t, dir, Options{}).Files[3]
			if f.Source != step.source || !strings.HasPrefix(f.URL, step.url) || step.url == "" && f.URL != "" {
				t.Errorf("%s: after %s, %s is from %q at %q", format, step.file, f.Path, f.Source, f.URL)
			}
		}
	}
}
