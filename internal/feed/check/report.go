package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/feed/links"
	"github.com/harvest/harvest/internal/record/rules"
)

// Report is the outcome of a check. The same folder gives the same report.
type Report struct {
	Folder            string          `json:"folder"` // its name, without the path to it
	For               []rules.Catalog `json:"for,omitempty"`
	Schema            string          `json:"schema,omitempty"`    // its name, without the path to it
	Records           int             `json:"records"`             // the .xml files, readable or not
	RecordsWithErrors int             `json:"records_with_errors"` // those that will be refused or misplaced
	RecordsRepairable int             `json:"records_repairable"`  // those of them that repair would leave without an error
	Errors            int             `json:"errors"`
	Warnings          int             `json:"warnings"`
	Links             *links.Totals   `json:"links,omitempty"` // if they were asked for
	Kinds             []Kind          `json:"kinds"`           // errors first, then the most common
	Files             []File          `json:"files"`           // in the order of their paths
}

// Kind is a rule that some files break.
type Kind struct {
	rules.Rule
	Files int `json:"files"`
}

// File is a record, or a file or folder that could not be read as records.
type File struct {
	Path       string          `json:"path"`             // below the folder, with slashes; a folder's ends in one
	Source     string          `json:"source,omitempty"` // in a harvested folder, the source that wrote it
	URL        string          `json:"url,omitempty"`    // and where that fetched it
	Identifier string          `json:"identifier,omitempty"`
	Title      string          `json:"title,omitempty"`
	DateStamp  string          `json:"date_stamp,omitempty"`
	Boxes      []rules.Box     `json:"boxes,omitempty"`
	Links      []*links.Result `json:"links,omitempty"`      // those that are dead or unverified
	Problems   []Problem       `json:"problems,omitempty"`   // errors first; at most one for each rule
	Repairable bool            `json:"repairable,omitempty"` // it has errors, and repair would mend them all

	preview  string // where its content is, if not in the folder
	isFolder bool
	isRecord bool // it is well-formed ISO
}

// Problem is a rule that one file breaks.
type Problem struct {
	Rule       string         `json:"rule"`
	Severity   rules.Severity `json:"severity"`
	Message    string         `json:"message"`
	Repairable bool           `json:"repairable,omitempty"`

	rule *rules.Rule
}

// maxTextLength keeps one record's endless title or value from swamping a report.
const maxTextLength = 400

// add notes that f breaks a rule in a way that repair does not mend.
func (f *File) add(rule *rules.Rule, detail string) {
	f.addFinding(rules.Finding{Rule: rule, Detail: detail})
}

// addFinding keeps the first finding of each rule, or the first that repair would leave.
func (f *File) addFinding(found rules.Finding) {
	problem := Problem{Rule: found.Name, Severity: found.Severity, Message: found.Summary, Repairable: found.Repairable, rule: found.Rule}
	if found.Detail != "" {
		problem.Message += ": " + clip(found.Detail, maxTextLength)
	}
	if known := f.problem(found.Rule); known == nil {
		f.Problems = append(f.Problems, problem)
	} else if known.Repairable && !problem.Repairable {
		*known = problem
	}
}

// problem returns how f breaks a rule, or nil.
func (f *File) problem(rule *rules.Rule) *Problem {
	if at := slices.IndexFunc(f.Problems, func(p Problem) bool { return p.rule == rule }); at >= 0 {
		return &f.Problems[at]
	}
	return nil
}

func newReport(dir string, files []File, opts Options) *Report {
	r := &Report{Folder: baseName(dir), For: opts.For, Kinds: []Kind{}, Files: files}
	if opts.Schema != "" {
		r.Schema = baseName(opts.Schema)
	}
	breakers := map[*rules.Rule]int{}
	for i := range files {
		f := &files[i]
		slices.SortStableFunc(f.Problems, func(a, b Problem) int { return a.Severity.Compare(b.Severity) })
		for _, problem := range f.Problems {
			breakers[problem.rule]++
		}
		r.tally(f)
	}
	for rule, n := range breakers {
		r.Kinds = append(r.Kinds, Kind{Rule: *rule, Files: n})
	}
	slices.SortFunc(r.Kinds, func(a, b Kind) int {
		return cmp.Or(a.Severity.Compare(b.Severity), b.Files-a.Files, strings.Compare(a.Name, b.Name))
	})
	return r
}

// tally adds a file to the totals, and marks it if repair would mend it.
func (r *Report) tally(f *File) {
	errors, repairable := 0, 0
	for _, problem := range f.Problems {
		if problem.Severity == rules.Error {
			errors++
			if problem.Repairable {
				repairable++
			}
		}
	}
	r.Errors += errors
	r.Warnings += len(f.Problems) - errors
	if f.isFolder {
		return
	}
	r.Records++
	if errors > 0 {
		r.RecordsWithErrors++
		if f.Repairable = repairable == errors; f.Repairable {
			r.RecordsRepairable++
		}
	}
}

// RepairFlags returns what to add to a harvest to mend the repairable records.
func (r *Report) RepairFlags() string {
	flags := "--modifier repair"
	separator := "="
	for _, catalog := range r.For {
		flags, separator = flags+separator+string(catalog), ","
	}
	return flags
}

// baseName keeps the layout of the user's disk out of a report that may be shared.
func baseName(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return filepath.Base(path)
}
