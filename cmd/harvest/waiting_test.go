package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// recordWith returns a small record with more XML inside its root.
func recordWith(id, more string) string {
	return `<MD_Metadata xmlns="http://www.isotc211.org/2005/gmd" xmlns:gco="http://www.isotc211.org/2005/gco">` +
		`<fileIdentifier><gco:CharacterString>` + id + `</gco:CharacterString></fileIdentifier>` + more + `</MD_Metadata>`
}

// urlList returns n lines, whose URLs are prefix and a number.
func urlList(prefix string, n int) string {
	var list strings.Builder
	for i := range n {
		fmt.Fprintf(&list, "%s%d.xml\n", prefix, i)
	}
	return list.String()
}

func TestWaitingOnAHostEnds(t *testing.T) {
	var hung atomic.Int64
	site := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/hangs") {
			hung.Add(1)
			<-r.Context().Done()
		}
		io.WriteString(w, recordWith(r.URL.Path, ""))
	}))
	dir := t.TempDir()
	pipe(t, urlList(site+"/hangs", 8)+urlList(site+"/good", 20), exitPartial, "urls", "-", "-o", dir, "--timeout", "400ms", "--retry-wait", "1ms").says("stalled")
	if len(records(dir)) != 20 || hung.Swap(0) > 2*8 {
		t.Errorf("%d records arrived behind those that hang", len(records(dir)))
	}

	pipe(t, urlList(site+"/hangs", 1000), exitNothing, "urls", "-", "-o", t.TempDir(), "--timeout", "50ms", "--retry-wait", "1ms").says("keeps failing")
	if hung.Load() > 100 {
		t.Errorf("%d requests were waited for", hung.Load())
	}
}
