package check

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/internal/sample"
)

func TestFolderFindsEveryRecord(t *testing.T) {
	report := checked(t, contents{
		"a.xml":              record(),
		"B.XML":              record("buoy-1", "Buoy-1"),
		"deep/er.xml/c.xml":  record(),
		"deep/d.xml":         record("Wave heights", "", "Hourly readings.", ""),
		"index.html":         "<html>",
		".harvest/state.xml": "not a record",
	}.write(t), Options{})

	want := map[string]string{
		"a.xml":             "identifier-shared",
		"B.XML":             "",
		"deep/er.xml/c.xml": "identifier-shared",
		"deep/d.xml":        "title-missing identifier-shared abstract-missing",
	}
	if diff := cmp.Diff(want, rulesByPath(report)); diff != "" {
		t.Error(diff)
	}
	if report.Records != 4 || report.Errors != 4 || report.Warnings != 1 {
		t.Errorf("%d records, %d errors, %d warnings; want 4, 4, 1", report.Records, report.Errors, report.Warnings)
	}
	const message = `shared identifier: "buoy-1" is also in deep/d.xml and 1 other file`
	if got := report.Files[1].Problems[0].Message; got != message {
		t.Errorf("got %q, want %q", got, message)
	}
}

func TestLimits(t *testing.T) {
	dir, size := contents{"a.xml": record()}.write(t), int64(len(record()))
	for want, opts := range map[string]Options{
		"":           {MaxRecordSize: size},
		"too-large":  {MaxRecordSize: size - 1},
		"ill-formed": {MaxXMLDepth: 3},
	} {
		if got := brokenRules(checked(t, dir, opts).Files[0]); got != want {
			t.Errorf("%+v broke %q, want %q", opts, got, want)
		}
	}
}

func TestNothingToCheck(t *testing.T) {
	dir := contents{"notes.txt": "", ".harvest/a.xml": record()}.write(t)
	for path, want := range map[string]string{
		"":          "no records",
		"notes.txt": "is not a folder",
		"absent":    "cannot read the folder",
	} {
		if _, err := Folder(t.Context(), filepath.Join(dir, path), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", path, err, want)
		}
	}
}

func TestCancelledCheckGivesNoReport(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Folder(ctx, contents{"a.xml": record()}.write(t), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFolder(b *testing.B) {
	const records = 500
	server := sample.NewThredds(sample.ThreddsOptions{Version: 4, RecordSize: 55_000})
	folder, size := contents{}, 0
	for i, dataset := range sample.Scan("sst", records) {
		server.Put(dataset)
		reply := httptest.NewRecorder()
		server.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/thredds/iso/"+dataset.Path, nil))
		folder[fmt.Sprintf("%d.xml", i)] = reply.Body.String()
		size += reply.Body.Len()
	}
	dir := folder.write(b)
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		if report := checked(b, dir, Options{}); report.Records != records || report.Errors > 0 {
			b.Fatalf("%d records with %v", report.Records, report.Kinds)
		}
	}
}
