package main

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// output is what a side left behind.
type output struct {
	records int
	written int // files that are new or were touched
}

func (tb *testbed) eachFile(visit func(path string, info fs.FileInfo) error) error {
	return filepath.Walk(tb.out, func(path string, info fs.FileInfo, err error) error {
		if err != nil || filepath.Ext(path) != ".xml" {
			return err
		}
		return visit(path, info)
	})
}

func (tb *testbed) countFiles() (output, error) {
	var found output
	before := tb.newest
	err := tb.eachFile(func(_ string, info fs.FileInfo) error {
		if info.Size() == 0 {
			return fmt.Errorf("%s is empty", info.Name())
		}
		found.records++
		if info.ModTime().After(before) {
			found.written++
		}
		if info.ModTime().After(tb.newest) {
			tb.newest = info.ModTime()
		}
		return nil
	})
	return found, err
}

// countValidFiles also checks, with a parser other than harvest's, that each
// file is the whole THREDDS record that its name promises.
func (tb *testbed) countValidFiles() (output, error) {
	err := tb.eachFile(func(path string, info fs.FileInfo) error {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		var record struct {
			XMLName    xml.Name `xml:"MI_Metadata"`
			Identifier string   `xml:"fileIdentifier>CharacterString"`
		}
		if err := xml.Unmarshal(data, &record); err != nil {
			return fmt.Errorf("%s: %w", info.Name(), err)
		}
		if _, dataset, _ := strings.Cut(record.Identifier, ":"); strings.ReplaceAll(dataset, "/", "_")+".xml" != info.Name() {
			return fmt.Errorf("%s holds the record %q", info.Name(), record.Identifier)
		}
		return nil
	})
	if err != nil {
		return output{}, err
	}
	return tb.countFiles()
}

func (tb *testbed) countLines() (output, error) {
	printed, err := os.ReadFile(tb.stdout)
	return output{records: bytes.Count(printed, []byte("\n"))}, err
}

// countReported reads the number of records from a JSON report.
func (tb *testbed) countReported() (output, error) {
	printed, err := os.ReadFile(tb.stdout)
	if err != nil {
		return output{}, err
	}
	var report struct {
		Records int `json:"records"`
	}
	err = json.Unmarshal(printed, &report)
	return output{records: report.Records}, err
}

func (tb *testbed) countPublished() (output, error) {
	return output{records: len(tb.handler.(catalog).Entries())}, nil
}
