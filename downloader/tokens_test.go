package downloader_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/namers"
)

func requireNoSecretInState(t *testing.T, dir string) {
	t.Helper()
	for _, name := range must(filepath.Glob(filepath.Join(dir, ".harvest", "*.*"))) {
		if data := must(os.ReadFile(name)); bytes.Contains(data, []byte("secret")) {
			t.Errorf("%s holds a token: %.600s", filepath.Base(name), data)
		}
	}
}

func TestATokenIsSentAndNeverKept(t *testing.T) {
	folder, catalog, tds := sample.NewFolder(sample.FolderOptions{}), sample.NewPycsw(sample.PycswOptions{}), sample.NewThredds(sample.ThreddsOptions{Version: 4})
	folder.Put(sample.Files("sub", 2)...)
	catalog.Put(sample.Entries(2)...)
	tds.Put(sample.Scan("a", 2)...)
	for name, c := range map[string]struct {
		server http.Handler
		source func(host, token string) collectors.Collector
	}{
		"waf": {folder, func(host, token string) collectors.Collector { return collectors.WAF{URL: host + "/waf?" + token} }},
		"csw": {catalog, func(host, token string) collectors.Collector {
			return collectors.CSW{URL: host + "/csw?service=CSW&" + token}
		}},
		"thredds": {tds, func(host, token string) collectors.Collector {
			return collectors.Thredds{URL: host + "/thredds/catalog.xml?" + token}
		}},
		"urls": {folder, func(host, token string) collectors.Collector {
			return collectors.URLs{host + "/waf/sub/record_00000.xml?" + token, host + "/waf/sub/record_00001.xml?" + token}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			host := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasPrefix(r.URL.Query().Get("token"), "secret-ok") {
					c.server.ServeHTTP(w, r)
				} else {
					http.Error(w, "refused "+r.RequestURI, http.StatusForbidden)
				}
			}))
			var told strings.Builder
			d := downloader.XmlDownloader{
				Dir: t.TempDir(), Prune: true,
				OnEvent: func(e downloader.Event) { fmt.Fprintln(&told, e) }, OnDecision: func(d collectors.Decision) { fmt.Fprintln(&told, d) },
			}
			runWithCounts(t, d, c.source(host, "token=secret-ok-1"), counts{Added: 2})
			runWithCounts(t, d, c.source(host, "token=secret-ok-2"), counts{Unchanged: 2})
			report, err := d.Run(t.Context(), c.source(host, "token=secret-expired"))
			if text := fmt.Sprint(told.String(), report, err); err == nil || strings.Contains(text, "secret") {
				t.Errorf("told: %s", text)
			}
			if status := must(downloader.Status(d.Dir)); len(status) != 1 {
				t.Errorf("there are %d sources", len(status))
			}
			requireNoSecretInState(t, d.Dir)
		})
	}
}

// The fixture has a THREDDS source that was run with two tokens, and a list.
func TestAFolderOfFormat1LosesItsTokensAndKeepsItsFiles(t *testing.T) {
	const host = "http://127.0.0.1:18089/thredds/"
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../testdata/format-1/tokens")); err != nil {
		t.Fatal(err)
	}
	before := snap(t, dir)
	d := downloader.XmlDownloader{Dir: dir, Prune: true, Network: collectors.Network{Transport: http.NewFileTransport(http.Dir("../testdata/format-1/server"))}}
	if report := runWithCounts(t, d, collectors.Thredds{URL: host + "catalog.xml?token=new-secret"}, counts{Unchanged: 6}); len(report.Notices) > 0 {
		t.Errorf("notices: %q", report.Notices)
	}
	requireNoSecretInState(t, dir)

	d.Namer = must(namers.Template("list/{{.DefaultName}}", nil))
	list := collectors.URLs{host + "iso/a/Best?a=1&api_key=new-secret", host + "iso/b/Best?token=secret-one", host + "iso/b/Best?token=secret-two"}
	runWithCounts(t, d, list, counts{Unchanged: 3})
	requireNoSecretInState(t, dir)
	if status := must(downloader.Status(dir)); len(status) != 2 || status[0].Files != 6 || status[1].Files != 3 || !maps.Equal(before, snap(t, dir)) {
		t.Errorf("%d sources have %v", len(status), snap(t, dir).names())
	}
}
