// Package template evaluates the Go templates that make file names and values
// from a record. docs/shaping.md lists what they can use.
package template

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/mirror/filename"
	"github.com/harvest/harvest/internal/record/pattern"
)

// Tables are lookup tables by name.
type Tables = map[string]map[string]string

// Template is a checked template, safe for concurrent use.
type Template struct {
	// Inputs encodes the lookup tables that the template uses, so that editing
	// one counts as changing the template.
	Inputs string

	parsed *template.Template
}

// Value returns a template whose result is used as it is.
func Value(text string, tables Tables) (*Template, error) { return compile(text, tables, false) }

// Path returns a template for a file name. A slash written in the template makes
// a folder, and one that comes from a value never does.
func Path(text string, tables Tables) (*Template, error) { return compile(text, tables, true) }

func compile(text string, tables Tables, isPath bool) (*Template, error) {
	functions := &functions{tables: tables, patterns: map[string]*pattern.Pattern{}}
	parsed, err := template.New("").Option("missingkey=error").Funcs(functions.funcs()).Parse(text)
	if err == nil && len(parsed.Templates()) > 1 {
		err = errDefines
	}
	check := checker{functions: functions, isPath: isPath, used: Tables{}}
	if err == nil {
		err = cmp.Or(check.list(parsed.Root, true), dryRun(parsed))
	}
	if err != nil {
		return nil, fmt.Errorf("bad template %#q: %w", text, plainError{err})
	}
	inputs, err := json.Marshal(check.used)
	return &Template{Inputs: string(inputs), parsed: parsed}, err
}

// Execute evaluates the template for a record.
func (t *Template) Execute(record *downloader.Record) (string, error) {
	var out strings.Builder
	if err := t.parsed.Execute(&out, &data{record: record}); err != nil {
		return "", plainError{err}
	}
	return out.String(), nil
}

// literalSlash stands for a slash in a quoted string of the template, until the
// slashes of the values have been replaced.
const literalSlash = "\x00/\x00"

// withoutNUL keeps a value from passing for a literalSlash. XML has no NUL, so
// only what comes from the listing needs it.
func withoutNUL(text string) string { return strings.ReplaceAll(text, "\x00", "") }

// flatten replaces the slashes in an action's result, so that data makes no
// folders, and restores those that the template itself wrote.
func flatten(value any) string {
	parts := strings.Split(fmt.Sprint(value), literalSlash)
	for i, part := range parts {
		parts[i] = filename.Flat(withoutNUL(part))
	}
	return strings.Join(parts, "/")
}

// plainError is an error of text/template without its Go internals.
type plainError struct{ error }

func (e plainError) Unwrap() error { return e.error }

func (e plainError) Error() string { return internals.ReplaceAllString(e.error.Error(), "") }

var internals = regexp.MustCompile(`^template: :\d+(:\d+)?: (executing "" )?| in type \*template\.data|\x00`)
