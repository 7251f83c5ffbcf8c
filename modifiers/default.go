package modifiers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/dates"
	"github.com/harvest/harvest/internal/record/fill"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/listing"
	"github.com/harvest/harvest/internal/record/template"
)

// Default sets a field to the result of a template, in the records that lack it.
// The fields are title, abstract, date (the citation's), contact ("Name <email>"),
// keyword (with commas between several), license and bbox ("W,S,E,N"). An empty
// result sets nothing.
func Default(field, text string, tables Tables) (downloader.Modifier, error) {
	field = strings.ToLower(strings.TrimSpace(field))
	f, known := defaultFields[strings.Replace(field, "licence", "license", 1)]
	if !known {
		return nil, fmt.Errorf("there is no field %q; use title, abstract, date, contact, keyword, license or bbox", field)
	}
	t, err := template.Value(text, tables)
	if err == nil && !strings.Contains(text, "{{") { // fail now, not once for each record
		_, err = f.parse(strings.TrimSpace(text))
	}
	if err != nil {
		return nil, err
	}
	return downloader.Modifier(func(r *downloader.Record) error {
		draft := iso.DraftOf(r)
		if !f.mayLack(draft.Fields()) {
			return nil
		}
		value, err := t.Execute(r)
		if value = strings.TrimSpace(value); err != nil || value == "" {
			return err
		}
		set, err := f.parse(value)
		if err != nil {
			return err
		}
		return set(iso.DraftOf(r))
	}).Named("default="+field+"="+text, t.Inputs), nil
}

func (o Options) parseDefault(arg string) (downloader.Modifier, error) {
	field, text, _ := strings.Cut(arg, "=")
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("write default=FIELD=VALUE, as in default=license=CC-BY-4.0")
	}
	return Default(field, text, o.Tables)
}

// A setter writes one field, unless the record has it.
type setter func(*iso.Draft) error

var defaultFields = map[string]struct {
	mayLack func(*iso.Fields) bool // spares other records the template
	parse   func(value string) (setter, error)
}{
	"title":    {func(f *iso.Fields) bool { return f.Title == "" }, titleSetter},
	"abstract": {func(f *iso.Fields) bool { return f.Abstract == "" }, documentationSetter("summary")},
	"date":     {func(f *iso.Fields) bool { return f.CitationDate == "" }, dateSetter},
	"contact":  {func(f *iso.Fields) bool { return !f.HasContact }, contactSetter},
	"keyword":  {func(f *iso.Fields) bool { return f.Keyword == "" }, keywordSetter},
	"license":  {func(*iso.Fields) bool { return true }, documentationSetter("rights")},
	"bbox":     {lacksBox, boxSetter},
}

func lacksBox(f *iso.Fields) bool {
	return !slices.ContainsFunc(f.Boxes, func(b iso.Box) bool { return b != iso.Box{} })
}

func filling(m listing.Metadata) setter {
	return func(draft *iso.Draft) error { return fill.Record(draft, fill.Dataset{Metadata: &m}) }
}

func titleSetter(title string) (setter, error) {
	return func(draft *iso.Draft) error { return fill.Record(draft, fill.Dataset{Name: title}) }, nil
}

func documentationSetter(kind string) func(string) (setter, error) {
	return func(text string) (setter, error) {
		return filling(listing.Metadata{Documentation: []listing.Documentation{{Type: kind, Text: text}}}), nil
	}
}

func dateSetter(text string) (setter, error) {
	date, err := dates.AsWritten(text)
	return filling(listing.Metadata{Dates: []listing.Date{{Type: "issued", Time: date}}}), err
}

// contactSetter takes a name, an email address, or "Name <email>".
func contactSetter(text string) (setter, error) {
	name, email, hasBoth := strings.Cut(text, "<")
	email, isClosed := strings.CutSuffix(email, ">")
	if !hasBoth && strings.Contains(text, "@") {
		name, email = "", text
	}
	party := listing.Party{Name: strings.Trim(name, ` "`), Email: strings.TrimSpace(email)}
	isAddress := strings.Count(party.Email, "@") == 1 && !strings.ContainsAny(party.Email, " <>")
	if hasBoth != isClosed || (hasBoth || party.Email != "") && !isAddress {
		return nil, fmt.Errorf("%q is not a contact such as Data desk <data@example.org>", text)
	}
	if party.Name == "" { // ISO wants a name
		party.Name = party.Email
	}
	return func(draft *iso.Draft) error { return fill.Contact(draft, party) }, nil
}

func keywordSetter(text string) (setter, error) {
	var m listing.Metadata
	for keyword := range strings.SplitSeq(text, ",") {
		if keyword = strings.TrimSpace(keyword); keyword != "" {
			m.Keywords = append(m.Keywords, listing.Term{Text: keyword})
		}
	}
	return filling(m), nil
}

func boxSetter(text string) (setter, error) {
	box, err := collectors.ParseBBox(text)
	if err != nil {
		return nil, err
	}
	return filling(listing.Metadata{Box: (*listing.Box)(box)}), nil
}
