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

func (st *stage) eachFile(visit func(path string, info fs.FileInfo) error) error {
	return filepath.Walk(st.out, func(path string, info fs.FileInfo, err error) error {
		if err != nil || filepath.Ext(path) != ".xml" {
			return err
		}
		if info.Size() == 0 {
			return fmt.Errorf("%s is empty", info.Name())
		}
		return visit(path, info)
	})
}

func (st *stage) countFiles() (output, error) {
	var found output
	before := st.newest
	err := st.eachFile(func(_ string, info fs.FileInfo) error {
		found.records++
		if info.ModTime().After(before) {
			found.written++
		}
		if info.ModTime().After(st.newest) {
			st.newest = info.ModTime()
		}
		return nil
	})
	return found, err
}

// countSoundFiles also checks, with a parser other than harvest's, that each
// file is the whole THREDDS record that its name promises.
func (st *stage) countSoundFiles() (output, error) {
	err := st.eachFile(func(path string, info fs.FileInfo) error {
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
	return st.countFiles()
}

func (st *stage) countLines() (output, error) {
	printed, err := os.ReadFile(st.stdout)
	return output{records: bytes.Count(printed, []byte("\n"))}, err
}

// countReported reads the number of records from a JSON report.
func (st *stage) countReported() (output, error) {
	printed, err := os.ReadFile(st.stdout)
	if err != nil {
		return output{}, err
	}
	var report struct {
		Records int `json:"records"`
	}
	err = json.Unmarshal(printed, &report)
	return output{records: report.Records}, err
}

func (st *stage) countPublished() (output, error) {
	return output{records: len(st.handler.(catalog).Entries())}, nil
}
