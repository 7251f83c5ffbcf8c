package check

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/internal/fetch"
)

func TestLinks(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/home" {
			http.NotFound(w, r)
			return
		}
		asked.Add(1)
	}))
	defer server.Close()
	linked := func(id string, urls ...string) string {
		var resources string
		for _, url := range urls {
			resources += "<gmd:CI_OnlineResource><gmd:linkage><gmd:URL>" + url + "</gmd:URL></gmd:linkage></gmd:CI_OnlineResource>"
		}
		return record("buoy-1", id, "</gmd:MD_Metadata>", resources+"</gmd:MD_Metadata>")
	}
	home, gone := server.URL+"/home", server.URL+"/gone"
	dir := contents{
		"a.xml": linked("a", home),
		"b.xml": linked("b", home, gone, gone, gone+"/too"),
		"c.xml": linked("c", "ftp://ann:secret@example.test/a"),
	}.write(t)

	if report := checked(t, dir, Options{}); report.Warnings > 0 || asked.Load() > 0 {
		t.Errorf("without Links, %d warnings and %d requests", report.Warnings, asked.Load())
	}
	report := checked(t, dir, Options{Links: true, Network: fetch.Settings{AllowPrivate: true}})
	if diff := cmp.Diff(map[string]string{"a.xml": "", "b.xml": "link-dead", "c.xml": "link-unverified"}, rulesByPath(report)); diff != "" {
		t.Error(diff)
	}
	if asked.Load() != 1 || len(report.Files[1].Links) != 2 {
		t.Errorf("the shared link was asked %d times, and b.xml lists %v", asked.Load(), report.Files[1].Links)
	}
	got := text(t, report)
	for _, want := range []string{gone + " (HTTP 404 Not Found), and 1 other", "ftp://example.test/a", "1 alive, 2 dead, 1 unverified"} {
		if !strings.Contains(got, want) {
			t.Errorf("the text lacks %q:\n%s", want, got)
		}
	}
}
