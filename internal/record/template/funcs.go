package template

import (
	"cmp"
	"fmt"
	"strings"
	"text/template"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/harvest/harvest/internal/record/dates"
	"github.com/harvest/harvest/internal/record/pattern"
)

// functions holds what the functions of one template need. It is read-only once
// the template has been checked.
type functions struct {
	tables   Tables
	patterns map[string]*pattern.Pattern // those written in the template
}

const flattenFunc = "_flatten"

// Each function takes the value last, so that it can be piped in.
func (f *functions) funcs() template.FuncMap {
	part := func(layout string) func(string) (string, error) {
		return func(value string) (string, error) { return formatDate(layout, value) }
	}
	return template.FuncMap{
		"replace": f.replace, "capture": f.capture, "lookup": f.lookup,
		"lower": strings.ToLower, "upper": strings.ToUpper, "trim": strings.TrimSpace, "slug": slug,
		"default": func(fallback, value string) string { return cmp.Or(value, fallback) },
		"date":    formatDate, "year": part("2006"), "month": part("01"), "day": part("02"),
		flattenFunc: flatten,
	}
}

func (f *functions) pattern(source string) (*pattern.Pattern, error) {
	if written := f.patterns[source]; written != nil {
		return written, nil
	}
	return pattern.Compile(source)
}

func (f *functions) replace(expression, replacement, value string) (string, error) {
	p, err := f.pattern(expression)
	if err != nil {
		return "", err
	}
	return p.Replace(value, replacement)
}

func (f *functions) capture(expression, value string) (string, error) {
	p, err := f.pattern(expression)
	if err != nil {
		return "", err
	}
	return p.Capture(value)
}

// lookup falls back on the table's "*" entry.
func (f *functions) lookup(table, key string) (string, error) {
	for _, candidate := range []string{key, "*"} {
		if word, ok := f.tables[table][candidate]; ok {
			return word, nil
		}
	}
	return "", fmt.Errorf(`the table %s has no entry for %q; add one, or "*" for all others`, table, key)
}

func formatDate(layout, value string) (string, error) {
	t, err := dates.AsWritten(value)
	return t.Format(layout), err
}

// slug keeps letters and digits, in lower case and without accents, and joins
// the words with hyphens.
func slug(text string) string {
	unaccented := strings.Map(func(r rune) rune {
		if 0x300 <= r && r <= 0x36F { // other scripts' marks are part of their letters
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
	words := strings.FieldsFunc(unaccented, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	return strings.Join(words, "-")
}
