package collectors_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

// pages serves bodies by path. One that starts with "-> " is a redirect.
type pages map[string]string

func (p pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, found := p[r.URL.Path]
	if location, moved := strings.CutPrefix(body, "-> "); moved {
		http.Redirect(w, r, location, http.StatusFound)
	} else if found {
		io.WriteString(w, body)
	} else {
		http.NotFound(w, r)
	}
}

// offline answers for every host in memory.
type offline http.HandlerFunc

func (o offline) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	o(recorder, r)
	return recorder.Result(), nil
}

// catalog returns a THREDDS catalog. A member is XML, or else a catalogRef
// if it holds ".xml", or else a dataset with that ID, name and urlPath.
func catalog(members ...string) string {
	xml := `<catalog xmlns="http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0" xmlns:x="http://www.w3.org/1999/xlink">` +
		`<service name="iso" serviceType="ISO" base="/iso/"/>`
	for _, member := range members {
		switch {
		case strings.HasPrefix(member, "<"):
			xml += member
		case strings.Contains(member, ".xml"):
			xml += fmt.Sprintf(`<catalogRef x:href="%s" x:title="%[1]s"/>`, member)
		default:
			xml += fmt.Sprintf(`<dataset ID="%s" name="%[1]s" urlPath="%[1]s"/>`, member)
		}
	}
	return xml + "</catalog>"
}

func threddsServer(version int, datasets ...sample.Dataset) *sample.Thredds {
	server := sample.NewThredds(sample.ThreddsOptions{Version: version, Gzip: version == 5})
	server.Put(datasets...)
	return server
}

func folderServer(style sample.ListingStyle, files ...sample.File) *sample.Folder {
	server := sample.NewFolder(sample.FolderOptions{Style: style})
	server.Put(files...)
	return server
}

func idsOf(refs []collectors.Ref) (ids []string) {
	for _, ref := range refs {
		ids = append(ids, ref.ID)
	}
	return ids
}

// wantIDs requires a complete listing of just these records, in any order.
func wantIDs(t *testing.T, run catalogListing, want ...string) {
	t.Helper()
	got := slices.Sorted(slices.Values(idsOf(run.refs)))
	if want = slices.Sorted(slices.Values(want)); !slices.Equal(got, want) || len(run.errs) > 0 {
		t.Errorf("listed %q with errors %v, want %q", got, run.errs, want)
	}
}

func wantRequests(t *testing.T, meter *sample.Meter, atMost int) {
	t.Helper()
	if meter.Total() > atMost {
		t.Errorf("%d requests, want at most %d: %.400s", meter.Total(), atMost, strings.Join(meter.Targets(), " "))
	}
}
