package collectors_test

import (
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample/corpus"
)

var recordParameters = regexp.MustCompile(`[?&]dataset=[^&]*&catalog=[^&]*$`)

// listDocument lists one catalog as if it were at url, and returns each record
// with its URL cut back to that of the service.
func listDocument(t *testing.T, url string, body []byte) []collectors.Ref {
	t.Helper()
	network := collectors.Network{Transport: offline(func(w http.ResponseWriter, _ *http.Request) { w.Write(body) })}
	run := listCatalogWith(t, collectors.Thredds{URL: url, Skips: []string{}, Depth: new(0)}, network)
	if len(run.errs) > 0 {
		t.Error(run.errs)
	}
	for i, ref := range run.refs {
		run.refs[i].URL = recordParameters.ReplaceAllString(ref.URL, "")
	}
	return run.refs
}

func TestThreddsCorpus(t *testing.T) {
	want := map[string][][2]string{}
	for _, row := range corpus.Table(t, "thredds/expected.tsv") {
		want[row["file"]] = append(want[row["file"]], [2]string{row["id"], row["iso_url"]})
	}
	for _, row := range corpus.Table(t, "thredds/index.tsv") {
		t.Run(row["file"], func(t *testing.T) {
			var got [][2]string
			for _, ref := range listDocument(t, row["url"], corpus.Read(t, "thredds/"+row["file"])) {
				got = append(got, [2]string{ref.ID, ref.URL})
			}
			if diff := cmp.Diff(want[row["file"]], got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestThreddsFixtures(t *testing.T) {
	const host = "http://tds.test"
	expect := regexp.MustCompile(`expect="([^"]*)"`)
	for _, name := range []string{"services", "bases", "catalog-base", "escapes"} {
		t.Run(name, func(t *testing.T) {
			body, err := os.ReadFile(filepath.Join("..", "testdata", "thredds", name+".xml"))
			if err != nil {
				t.Fatal(err)
			}
			var want, got []string
			for _, match := range expect.FindAllSubmatch(body, -1) {
				want = append(want, html.UnescapeString(string(match[1])))
			}
			for _, ref := range listDocument(t, host+"/tds/cat/catalog.xml", body) {
				got = append(got, strings.TrimPrefix(ref.URL, host))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
