package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// Report is the outcome of a check. The same folder gives the same report.
type Report struct {
	Folder   string    `json:"folder"` // its name, without the path to it
	For      []Catalog `json:"for,omitempty"`
	Schema   string    `json:"schema,omitempty"` // its name, without the path to it
	Records  int       `json:"records"`          // the .xml files, readable or not
	Errors   int       `json:"errors"`
	Warnings int       `json:"warnings"`
	Kinds    []Kind    `json:"kinds"` // errors first, then the most common
	Files    []File    `json:"files"` // in the order of their paths
}

// Kind is a rule that some files break.
type Kind struct {
	Rule
	Files int `json:"files"`
}

// File is a record, or a file or folder that could not be read as records.
type File struct {
	Path       string    `json:"path"` // below the folder, with slashes; a folder's ends in one
	Identifier string    `json:"identifier,omitempty"`
	Title      string    `json:"title,omitempty"`
	DateStamp  string    `json:"date_stamp,omitempty"`
	Boxes      []Box     `json:"boxes,omitempty"`
	Problems   []Problem `json:"problems,omitempty"` // errors first; at most one for each rule

	isFolder bool
	isRecord bool // it is well-formed ISO
}

// Problem is a rule that one file breaks.
type Problem struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

// maxTextLength keeps one record's endless title or value from swamping a report.
const maxTextLength = 400

// add notes that f breaks rule, unless it is known to.
func (f *File) add(rule *Rule, detail string) {
	if slices.ContainsFunc(f.Problems, func(p Problem) bool { return p.Rule == rule.Name }) {
		return
	}
	message := rule.Summary
	if detail != "" {
		message += ": " + clip(detail, maxTextLength)
	}
	f.Problems = append(f.Problems, Problem{Rule: rule.Name, Severity: rule.Severity, Message: message})
}

func newReport(dir string, files []File, opts Options) *Report {
	r := &Report{Folder: baseName(dir), For: opts.For, Kinds: []Kind{}, Files: files}
	if opts.Schema != "" {
		r.Schema = baseName(opts.Schema)
	}
	breakers := map[string]int{}
	for _, f := range files {
		if !f.isFolder {
			r.Records++
		}
		slices.SortStableFunc(f.Problems, func(a, b Problem) int { return a.Severity.compare(b.Severity) })
		for _, problem := range f.Problems {
			breakers[problem.Rule]++
			if problem.Severity == Error {
				r.Errors++
			} else {
				r.Warnings++
			}
		}
	}
	for name, n := range breakers {
		r.Kinds = append(r.Kinds, Kind{Rule: *rules[name], Files: n})
	}
	slices.SortFunc(r.Kinds, func(a, b Kind) int {
		return cmp.Or(a.Severity.compare(b.Severity), b.Files-a.Files, strings.Compare(a.Name, b.Name))
	})
	return r
}

// baseName keeps the layout of the user's disk out of a report that may be shared.
func baseName(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return filepath.Base(path)
}
