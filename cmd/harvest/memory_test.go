package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/harvest/harvest/internal/memory"
	"github.com/harvest/harvest/internal/sample"
)

func TestEverythingArrivesWhenNothingFitsTheBudgets(t *testing.T) {
	for _, budget := range []**memory.Budget{&memory.Replies, &memory.Listings, &memory.Files} {
		usual := *budget
		*budget = memory.NewBudget(1024)
		t.Cleanup(func() { *budget = usual })
	}
	catalog, dir := sample.NewPycsw(sample.PycswOptions{Transactions: true}), t.TempDir()
	job := filepath.Join(dir, "job.yaml")
	os.WriteFile(job, fmt.Appendf(nil, `
defaults: {out: iso, index: true, modifier: [stamp]}
sources:
  - {name: models, thredds: %[1]s/thredds/}
  - {name: series, thredds: %[1]s/no-iso/thredds/catalog.xml, series: true}
  - {name: portal, geonetwork: %[1]s/geonetwork}
  - {name: pages, csw: %[1]s/csw, page-size: 2}
  - {name: folder, waf: %[1]s/waf/}
publish:
  - {csw: %[2]s}
`, serve(t, sample.Demo()), serve(t, catalog)), 0o666)
	harvest(t, 0, "run", job).says("models: 25 added", "series: 3 added", "portal: 11 added", "pages: 14 added", "folder: 8 added", "61 inserted")
}

func TestSwollenListingsAreRefusedIn4GiB(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	if runtime.GOOS != "linux" || slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("needs Linux's ulimit -v, under which the race detector cannot start")
	}
	var mebibyte bytes.Buffer
	zipper := gzip.NewWriter(&mebibyte)
	zipper.Write(bytes.Repeat([]byte(" "), 1<<20))
	zipper.Close()
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			io.WriteString(w, "<html><title>Index of /</title>")
			for i := range 8 {
				fmt.Fprintf(w, `<a href="%d/">folder</a>`, i)
			}
			io.WriteString(w, "</html>")
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		w.Write(bytes.Repeat(mebibyte.Bytes(), 600))
	}))
	cmd := program("sh", "-c", `ulimit -v 4194304 && exec "$@"`, "sh", os.Args[0], "waf", site+"/", "-o", t.TempDir(), "--workers", "8")
	cmd.Env = append(cmd.Env, "MALLOC_ARENA_MAX=1") // as the test binary may link glibc, which reserves 64 MiB for each thread
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != int(exitNothing) || !strings.Contains(string(out), "8 failed: the reply is larger than the limit") {
		t.Errorf("%v: %.1000s", cmd.ProcessState, out)
	}
}
