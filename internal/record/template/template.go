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
	// Inputs is any text that changes when a table that the template uses does.
	Inputs string

	parsed *template.Template
}

// Value returns a template whose result is used as it is.
func Value(text string, tables Tables) (*Template, error) { return compile(text, tables, false) }

// Path returns a template for a file name. A slash written in the template makes
// a folder, and one that comes from a value never does.
func Path(text string, tables Tables) (*Template, error) { return compile(text, tables, true) }

func compile(text string, tables Tables, isPath bool) (*Template, error) {
	library := &library{tables: tables, patterns: map[string]*pattern.Pattern{}}
	parsed, err := template.New("").Option("missingkey=error").Funcs(library.funcs()).Parse(text)
	if err == nil && len(parsed.Templates()) > 1 {
		err = errDefines
	}
	check := checker{library: library, isPath: isPath, used: Tables{}}
	if err == nil {
		err = cmp.Or(check.list(parsed.Root, true), tryOut(parsed))
	}
	if err != nil {
		return nil, fmt.Errorf("bad template %#q: %w", text, tidy(err))
	}
	inputs, err := json.Marshal(check.used)
	return &Template{Inputs: string(inputs), parsed: parsed}, err
}

// Execute evaluates the template for a record.
func (t *Template) Execute(record *downloader.Record) (string, error) {
	var out strings.Builder
	if err := t.parsed.Execute(&out, &data{record: record}); err != nil {
		return "", tidy(err)
	}
	return out.String(), nil
}

// writtenSlash stands for a slash in a quoted string of the template, until the
// slashes of the values have been replaced.
const writtenSlash = "\x00/\x00"

// withoutNUL keeps a value from passing for a writtenSlash. XML has no NUL, so
// only what comes from the listing needs it.
func withoutNUL(text string) string { return strings.ReplaceAll(text, "\x00", "") }

// flatten takes whatever an action can print.
func flatten(value any) string {
	parts := strings.Split(fmt.Sprint(value), writtenSlash)
	for i, part := range parts {
		parts[i] = filename.Flat(withoutNUL(part))
	}
	return strings.Join(parts, "/")
}

// tidyError is an error of text/template without its Go internals.
type tidyError struct{ error }

func tidy(err error) error { return tidyError{err} }

func (e tidyError) Unwrap() error { return e.error }

func (e tidyError) Error() string { return internals.ReplaceAllString(e.error.Error(), "") }

var internals = regexp.MustCompile(`^template: :\d+(:\d+)?: (executing "" )?| in type \*template\.data|\x00`)
