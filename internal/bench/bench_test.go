package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/harvest/harvest/internal/sample"
)

func TestMain(m *testing.M) {
	runAsChild()
	os.Exit(m.Run())
}

func TestQuickScenariosWithoutPython(t *testing.T) {
	var tables, notices strings.Builder
	o := options{
		run:   regexp.MustCompile(`^(edited|week|thredds|catalog|check|publish-csw|faults)$`),
		quick: true, repeat: 1, python: filepath.Join(t.TempDir(), "no-python"),
	}
	measured, err := run(t.Context(), o, &tables, &notices)
	if err != nil {
		t.Fatal(err)
	}

	for key, want := range map[string]output{
		"thredds/harvest":           {records: 24, written: 24},
		"thredds/harvest again":     {records: 24},
		"thredds/library":           {records: 24, written: 24},
		"thredds/library again":     {records: 24},
		"edited/harvest":            {records: 24, written: 24},
		"edited/library":            {records: 24, written: 24},
		"week/harvest week":         {records: 24},
		"catalog/harvest":           {records: 8},
		"check/harvest":             {records: 8},
		"publish-csw/harvest again": {records: 8},
		"faults/harvest":            {records: 24, written: 24},
	} {
		if trials := measured[key]; len(trials) != 1 || trials[0].output != want {
			t.Fatalf("%s: got %+v, want one trial with %+v", key, trials, want)
		}
	}
	if got := measured["thredds/harvest"][0].requests; got != 28 {
		t.Errorf("a first run made %d requests, want one for each of 4 catalogs and 24 records", got)
	}
	if row := "| 55 KB records, unedited | 24 | aiohttp | not measured | 2.5 | - |"; !strings.Contains(tables.String(), row) {
		t.Errorf("the tables lack %q:\n%s", row, &tables)
	}
	if !strings.Contains(notices.String(), "micromamba create") {
		t.Errorf("nothing says how to get the peers:\n%s", &notices)
	}
}

func TestTargetsNameSidesThatExist(t *testing.T) {
	sides := map[string]bool{}
	for _, s := range scenarios {
		for _, side := range s.sides {
			sides[s.key(side.name)] = true
		}
		for _, target := range s.targets {
			if !sides[s.key(target.side)] || target.base != "" && !sides[s.key(target.base)] {
				t.Errorf("%s: a target compares %q with %q, which do not both run by then", s.name, target.side, target.base)
			}
		}
	}
}

func TestMissingEditsAreNoticed(t *testing.T) {
	tb := &testbed{site: site{groups: 1, each: 1}, out: t.TempDir()}
	if err := tb.writeRecords(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, s := range []scenario{editedScenario, defaultScenario, xpathScenario} {
		for _, side := range s.sides {
			if _, err := side.count(tb); err == nil || !strings.Contains(err.Error(), "lacks an edit") {
				t.Errorf("%s: an unedited record gave %v", s.key(side.name), err)
			}
		}
	}
}

func TestInvalidFilesAreNoticed(t *testing.T) {
	record := sample.Entry{UUID: "org.example:a/b.nc", Schema: sample.ISO19115_2}.Record(0)
	for _, tt := range []struct {
		name  string
		data  []byte
		sound bool
	}{
		{"a_b.nc.xml", record, true},
		{"a_b.nc.xml", record[:len(record)/2], false},
		{"a_b.nc.xml", []byte("<html/>"), false},
		{"a_b.nc.xml", nil, false},
		{"another.nc.xml", record, false},
	} {
		tb := &testbed{out: t.TempDir()}
		if err := os.WriteFile(filepath.Join(tb.out, tt.name), tt.data, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := tb.countValidFiles(); (err == nil) != tt.sound {
			t.Errorf("%s with %d bytes: got error %v, want sound = %t", tt.name, len(tt.data), err, tt.sound)
		}
	}
}
