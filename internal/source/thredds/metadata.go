package thredds

import (
	"cmp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/listing"
)

// description is the metadata that one dataset element holds.
type description struct {
	own, heritable *listing.Metadata

	// passedOn is heritable over all that the dataset inherits, once worked out.
	passedOn *listing.Metadata
}

// Metadata returns the dataset's own and inherited metadata, or nil. Datasets
// that add nothing to what they inherit get the same pointer. It is not safe
// for concurrent use within a catalog.
func (d *Dataset) Metadata() *listing.Metadata {
	if d.description == nil {
		return d.passedOn()
	}
	return merge(d.description.own, d.passedOn())
}

func (d *Dataset) passedOn() *listing.Metadata {
	switch {
	case d == nil:
		return nil
	case d.description == nil:
		return d.parent.passedOn()
	case d.description.passedOn == nil:
		d.description.passedOn = merge(d.description.heritable, d.parent.passedOn())
	}
	return d.description.passedOn
}

// metadata returns where to put what the dataset says of itself alone, or of
// its descendants too.
func (d *Dataset) metadata(heritable bool) *listing.Metadata {
	if d.description == nil {
		d.description = new(description)
	}
	slot := &d.description.own
	if heritable {
		slot = &d.description.heritable
	}
	if *slot == nil {
		*slot = new(listing.Metadata)
	}
	return *slot
}

func merge(near, far *listing.Metadata) *listing.Metadata {
	if near == nil || far == nil {
		return cmp.Or(near, far)
	}
	return &listing.Metadata{
		Authority:     cmp.Or(near.Authority, far.Authority),
		Documentation: join(near.Documentation, far.Documentation),
		Keywords:      join(near.Keywords, far.Keywords),
		Projects:      join(near.Projects, far.Projects),
		Creators:      join(near.Creators, far.Creators),
		Publishers:    join(near.Publishers, far.Publishers),
		Contributors:  join(near.Contributors, far.Contributors),
		Dates:         join(near.Dates, far.Dates),
		Variables:     nearest(near.Variables, far.Variables),
		DataType:      cmp.Or(near.DataType, far.DataType),
		DataFormat:    cmp.Or(near.DataFormat, far.DataFormat),
		Box:           cmp.Or(near.Box, far.Box),
		Vertical:      cmp.Or(near.Vertical, far.Vertical),
		Period:        cmp.Or(near.Period, far.Period),
	}
}

// maxJoined bounds the inherited entries that are copied for each dataset, so
// that the memory for a catalog cannot grow with the square of its size.
const maxJoined = 64

func join[T any](near, far []T) []T {
	if len(near) == 0 {
		return far
	}
	return slices.Concat(near, far[:min(len(far), maxJoined)])
}

// nearest suits variables: a file that lists its own does not have all of the collection's.
func nearest[T any](near, far []T) []T {
	if len(near) == 0 {
		return far
	}
	return near
}

// readDescription reads an element that describes the dataset, and passes over any other.
func (p *parser) readDescription(d *Dataset, heritable bool) {
	if !p.inCatalogSpace() {
		return
	}
	if read := descriptionReaders[string(p.Local())]; read != nil {
		read(p, d.metadata(heritable))
	}
}

var descriptionReaders = map[string]func(*parser, *listing.Metadata){
	"authority":          func(p *parser, m *listing.Metadata) { m.Authority = p.readWords() },
	"dataType":           func(p *parser, m *listing.Metadata) { m.DataType = p.readWords() },
	"dataFormat":         func(p *parser, m *listing.Metadata) { m.DataFormat = p.readWords() },
	"documentation":      func(p *parser, m *listing.Metadata) { add(&m.Documentation, p.readDocumentation()) },
	"keyword":            func(p *parser, m *listing.Metadata) { add(&m.Keywords, p.readTerm()) },
	"project":            func(p *parser, m *listing.Metadata) { add(&m.Projects, p.readTerm()) },
	"creator":            func(p *parser, m *listing.Metadata) { add(&m.Creators, p.readParty()) },
	"publisher":          func(p *parser, m *listing.Metadata) { add(&m.Publishers, p.readParty()) },
	"contributor":        func(p *parser, m *listing.Metadata) { add(&m.Contributors, p.readContributor()) },
	"date":               func(p *parser, m *listing.Metadata) { add(&m.Dates, p.readEvent()) },
	"variables":          (*parser).readVariables,
	"geospatialCoverage": (*parser).readSpace,
	"timeCoverage":       func(p *parser, m *listing.Metadata) { m.Period = p.readPeriod() },
}

// add appends an entry unless it is the zero value.
func add[T comparable](list *[]T, entry T) {
	if entry != *new(T) {
		*list = append(*list, entry)
	}
}

// readWords reads a text without the line breaks and indentation of the document.
func (p *parser) readWords() string {
	var words []byte
	for word := range strings.FieldsSeq(p.readText()) { // a slice of them could take eight times the text
		words = append(append(words, word...), ' ')
	}
	return string(words[:max(len(words)-1, 0)])
}

func (p *parser) readDocumentation() listing.Documentation {
	d := listing.Documentation{Type: strings.ToLower(p.Attr("", "type")), Title: p.Attr(xlinkSpace, "title"), URL: p.link(p.Attr(xlinkSpace, "href"))}
	if d.Text = p.readWords(); d.Text == "" && d.URL == "" {
		return listing.Documentation{}
	}
	return d
}

// link returns the web address that href stands for, if any.
func (p *parser) link(href string) string {
	if href = strings.TrimSpace(href); href == "" {
		return ""
	}
	u, err := p.catalog.base.Parse(fetch.Tidy(href))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" && u.Scheme != "ftp" {
		return ""
	}
	if u.User = nil; !strings.Contains(href, "?") {
		u.RawQuery = "" // the catalog's own, which may hold a token
	}
	return u.String()
}

func (p *parser) readTerm() listing.Term {
	vocabulary := p.Attr("", "vocabulary")
	if text := p.readWords(); text != "" {
		return listing.Term{Text: text, Vocabulary: vocabulary}
	}
	return listing.Term{}
}

func (p *parser) readParty() (party listing.Party) {
	for depth := p.Depth(); p.nextChild(depth); {
		switch {
		case p.is("name"):
			party.Name = p.readWords()
		case p.is("contact"):
			if url := p.Attr("", "url"); strings.Contains(url, "://") {
				party.URL = p.link(url)
			}
			if email := strings.TrimSpace(p.Attr("", "email")); strings.Contains(email, "@") { // some give a web form
				party.Email = strings.TrimPrefix(email, "mailto:")
			}
		}
	}
	return party
}

func (p *parser) readContributor() listing.Party {
	role := p.Attr("", "role")
	if name := p.readWords(); name != "" {
		return listing.Party{Name: name, Role: role}
	}
	return listing.Party{}
}

func (p *parser) readEvent() listing.Date {
	event := strings.ToLower(p.Attr("", "type"))
	if t, ok := parseDate(p.readDate()); ok {
		return listing.Date{Type: event, Time: t}
	}
	return listing.Date{}
}

func (p *parser) readVariables(m *listing.Metadata) {
	vocabulary := p.Attr("", "vocabulary")
	for depth := p.Depth(); p.nextChild(depth); {
		if p.is("variable") {
			v := listing.Variable{Name: p.Attr("", "name"), Units: p.Attr("", "units"), Vocabulary: vocabulary, VocabularyName: p.Attr("", "vocabulary_name")}
			v.Description = p.readWords()
			m.Variables = append(m.Variables, v)
		}
	}
}
