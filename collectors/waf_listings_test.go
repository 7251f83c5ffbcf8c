package collectors_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/sample"
)

func folderWith(options sample.FolderOptions, files ...sample.File) *sample.Folder {
	folder := sample.NewFolder(options)
	folder.Put(files...)
	return folder
}

func pathsOf(files []sample.File) (paths []string) {
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

func TestWAFThatBreaksOffIsNotComplete(t *testing.T) {
	for _, style := range []sample.ListingStyle{sample.Apache, sample.Nginx, sample.IIS, sample.ERDDAP} {
		for ending, want := range map[string]string{"": "breaks off", "<b>Fatal error</b>: out of memory</body></html>": "out of memory"} {
			host, meter := serveMetered(t, folderWith(sample.FolderOptions{Style: style, BreakAfter: 6, BrokenEnding: ending}, sample.Files("", 10)...))
			run := listCatalog(t, collectors.WAF{URL: host + "/waf/"})
			if run.wantError(t, "/waf/: ", want); len(run.refs) != 6 || meter.Total() != 4 {
				t.Errorf("style %d: %d records in %d requests, want the first 6 after 3 retries", style, len(run.refs), meter.Total())
			}
		}
	}
}

func TestWAFReadsAllPages(t *testing.T) {
	files := slices.Concat(sample.Files("", 7), sample.Files("sub", 5))
	folder := folderWith(sample.FolderOptions{PageSize: 3}, files...)
	host, meter := serveMetered(t, folder)
	wantIDs(t, listCatalog(t, collectors.WAF{URL: host + "/waf/"}), pathsOf(files)...)
	wantRequests(t, meter, 10) // 5 pages, each first again as ?page=1, and 3 to rule out a loop
	wantIDs(t, listCatalog(t, collectors.WAF{URL: host + "/waf/?page=2"}), pathsOf(files)...)
	wantIDs(t, listCatalog(t, collectors.WAF{URL: host + "/waf/", Depth: new(0)}), pathsOf(files[:7])...)

	for want, second := range map[string]string{
		"Down":   "<html><title>Down</title></html>",
		"repeat": `<a href="record_00000.xml">a</a> <a href="?page=%s1">Next</a>`,
		"host":   `<a href="b.xml">b</a> <a rel="next" href="http://other.test/waf/?page=%s">more</a>`,
	} {
		host, _ := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if page := r.FormValue("page"); page != "" {
				io.WriteString(w, strings.ReplaceAll(second, "%s", page))
			} else {
				folder.ServeHTTP(w, r)
			}
		}))
		listCatalog(t, collectors.WAF{URL: host + "/waf/", Depth: new(0)}).wantError(t, want)
	}
}

func TestWAFTakesLinksHoweverWritten(t *testing.T) {
	host, _ := serveMetered(t, pages{
		"/waf/": `<html><a href="bare">bare</a> <a href="v1.2">v1.2</a> <a href="indexed/index.html">Indexed</a> <a href="based/">based</a>
			<a href="b.xml?v=2">b</a> <a rel="nofollow" href="c.xml"><img></a> <a href="c.xml?as=html">view</a> <a href="c.html">view</a>
			<a href="get.xml?id=1">1</a> <a href="get.xml?id=2">2</a> <a href="2019.html">Last year</a> <a href="about.html">About</a>
			<a href="README">README</a> <a href="gone">gone</a> <a href="data.nc">data</a></html>`,
		"/waf/bare": "-> /waf/bare/", "/waf/bare/": `<a href="d.xml"></a> <a href="..">up</a>`,
		"/waf/v1.2":               `<html><a href="/waf/v1.2/e.xml"></a></html>`,
		"/waf/indexed/index.html": `<a href="f.xml"></a> <a href="../index.html">up</a>`,
		"/waf/based/":             `<html><head><base href="/waf/store/"></head><a href="g.xml"></a></html>`,
		"/waf/2019.html":          `<a href="h.xml"></a>`,
		"/waf/about.html":         `<a href="staff.html">Staff</a>`,
		"/waf/README":             "Records.",
	})
	run := listCatalog(t, collectors.WAF{URL: host + "/waf/"})
	wantIDs(t, run, "b.xml", "c.xml", "get.xml", "get.xml", "bare/d.xml", "v1.2/e.xml", "indexed/f.xml", "store/g.xml", "h.xml")
	if b := run.refs[0]; b.URL != host+"/waf/b.xml?v=2" || "http://"+b.Key != host+"/waf/b.xml" || b.FileName != "b.xml" {
		t.Errorf("a new version would be another record: %+v", b)
	}
	if got := run.reasons(collectors.OutOfReach); !slices.Equal(got, slices.Repeat([]string{"not a listing"}, 3)) {
		t.Errorf("passed over: %q", got)
	}
}

func TestWAFCountsWhatItPassesOver(t *testing.T) {
	host, meter := serveMetered(t, pages{"/waf/": `<html><a href="a.xml">a</a> <a href="../">up</a> <a href="/about">About</a> <a href="?C=M">sort</a>
		<a href="../b.xml">b</a> <a href="http://cdn.test/more/">more</a> <a href="ftp://h/c.xml">c</a> <a href="d.xml.gz">d</a>
		<a href="get.php?id=5">e.xml</a> <a href="?year=2019">Last year</a></html>`})
	run := listCatalog(t, collectors.WAF{URL: host + "/waf/"})
	wantIDs(t, run, "a.xml")
	wantRequests(t, meter, 1)
	want := []string{"behind an unknown query", "linked other than by HTTP", "not named .xml", "not named .xml", "outside the start folder", "outside the start folder"}
	if got := run.reasons(collectors.OutOfReach); !slices.Equal(got, want) {
		t.Errorf("passed over: %q, want %q", got, want)
	}
}

func TestWAFEntersNoLoop(t *testing.T) {
	for _, files := range [][]sample.File{sample.Files("", 5), slices.Concat(sample.Files("a", 2), sample.Files("b/c", 2))} {
		for _, style := range []sample.ListingStyle{sample.Apache, sample.IIS} {
			host, meter := serveMetered(t, folderWith(sample.FolderOptions{Style: style, Loop: "again"}, files...))
			run := listCatalog(t, collectors.WAF{URL: host + "/waf/"})
			wantIDs(t, run, pathsOf(files)...)
			wantRequests(t, meter, 12)
			if got := run.reasons(collectors.OutOfReach); !slices.Equal(got, []string{"a loop"}) {
				t.Errorf("passed over: %q", got)
			}
		}
	}
}

func TestWAFTakesRepeatedNamesForNoLoop(t *testing.T) {
	for _, paths := range []string{"iso.xml v/iso.xml v/v/iso.xml", "0/0/0/a.xml 0/0/1/a.xml 0/1/0/a.xml 0/1/1/a.xml 1/0/0/a.xml 1/0/1/a.xml 1/1/0/a.xml 1/1/1/a.xml", "d/d/d/a.xml"} {
		var files []sample.File
		for _, path := range strings.Fields(paths) {
			files = append(files, sample.File{Path: path, Body: []byte(path)})
		}
		host, _ := serveMetered(t, folderServer(sample.Apache, files...))
		wantIDs(t, listCatalog(t, collectors.WAF{URL: host + "/waf/"}), pathsOf(files)...)
	}
}

func TestWAFListsABucket(t *testing.T) {
	files := slices.Concat(sample.Files("iso", 3), sample.Files("iso/a+b é", 3), sample.Files("other", 2))
	var data []sample.File // pages without a record
	for i := range 10 {
		data = append(data, sample.File{Path: fmt.Sprintf("iso/data/%d.nc", i)})
	}
	host, _ := serveMetered(t, folderWith(sample.FolderOptions{PageSize: 2}, slices.Concat(files, data)...).Bucket())
	var inISO []string
	for _, path := range pathsOf(files[:6]) {
		inISO = append(inISO, strings.TrimPrefix(path, "iso/"))
	}
	for _, root := range []string{"/waf", "/waf/?list-type=2", "/waf/?delimiter=/"} {
		wantIDs(t, listCatalog(t, collectors.WAF{URL: host + root}), pathsOf(files)...)
	}
	for _, folder := range []string{"/waf/iso/", "/waf?prefix=iso/", "/waf/?list-type=2&prefix=iso/&delimiter=/"} {
		waf := collectors.WAF{URL: host + folder}
		run := listCatalog(t, waf)
		wantIDs(t, run, inISO...)
		if offered, err := verify(t, waf, run.refs); err != nil || len(offered) != len(inISO) {
			t.Errorf("%s serves %v, %v", folder, offered, err)
		}
		if source, _ := waf.Describe(); !strings.HasSuffix(source.Name, "/waf/iso/") {
			t.Errorf("%s is called %q", folder, source.Name)
		}
		waf.Depth = new(0)
		wantIDs(t, listCatalog(t, waf), inISO[:3]...)
	}
}

func TestBucketBehindACacheIsNotComplete(t *testing.T) {
	bucket := folderWith(sample.FolderOptions{PageSize: 2}, sample.Files("", 5)...).Bucket()
	host, _ := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.URL.RawQuery = ""
		bucket.ServeHTTP(w, r)
	}))
	for _, query := range []string{"", "?list-type=2"} {
		listCatalog(t, collectors.WAF{URL: host + "/waf/" + query}).wantError(t, "does not go on")
	}
}
