package fill

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/listing"
)

func (w *writer) describe(m *listing.Metadata) {
	w.fillAbstract(m.Text("summary"))
	w.fillDates(m.Dates)
	w.fillKeywords(m.Keywords)
	w.fillParties(m.Creators, m.Publishers)
	w.fillRights(m.Documentation)
	w.fillBox(m.Box)
	w.fillPeriod(m.Period)
}

func (w *writer) identification() *etree.Element { return w.inside(w.main, "mdb:identificationInfo") }

func (w *writer) citation() *etree.Element {
	empty := w.vacant(w.identification(), "mri:citation")
	if empty == nil {
		return w.inside(w.identification(), "mri:citation")
	}
	citation := w.add(empty, "cit:CI_Citation")
	w.addNil(citation, "cit:title")
	w.addNil(citation, "cit:date")
	return citation
}

func (w *writer) fillTitle(title string) {
	if w.Title == "" && title != "" {
		w.setText(w.citation(), "cit:title", title)
	}
}

func (w *writer) fillAbstract(abstract string) {
	if w.Abstract == "" && abstract != "" {
		w.setText(w.identification(), "mri:abstract", abstract)
	}
}

// setText sets a property that is absent, nil or blank.
func (w *writer) setText(class *etree.Element, property, text string) {
	if class != nil {
		space, local := w.resolve(property)
		iso.SetText(iso.CharacterString(iso.Property(class, space, local)), text)
		w.changed = true
	}
}

// dateTypes has ISO's word for each event in a dataset's life.
var dateTypes = map[string]string{"created": "creation", "issued": "publication", "available": "publication", "revised": "revision"}

func (w *writer) fillDates(dates []listing.Date) {
	i := slices.IndexFunc(dates, func(d listing.Date) bool { return dateTypes[d.Type] != "" })
	if w.CitationDate != "" || i < 0 {
		return
	}
	if date := w.add(w.spare(w.citation(), "cit:date"), "cit:CI_Date"); date != nil {
		w.add(date, "cit:date/gco:Date").SetText(dates[i].Time.Format(time.DateOnly))
		w.addCode(date, "cit:dateType/cit:CI_DateTypeCode", dateTypes[dates[i].Type])
	}
}

// spare returns an empty property of that name, beside any that have a value.
func (w *writer) spare(class *etree.Element, name string) *etree.Element {
	if empty := w.vacant(class, name); empty != nil {
		return empty
	}
	return w.insert(class, name)
}

// fillKeywords writes one group for each vocabulary.
func (w *writer) fillKeywords(keywords []listing.Term) {
	if w.Keyword != "" || len(keywords) == 0 || w.identification() == nil {
		return
	}
	groups, seen := map[string]*etree.Element{}, map[listing.Term]bool{}
	for _, keyword := range keywords {
		if groups[keyword.Vocabulary] == nil {
			groups[keyword.Vocabulary] = w.add(w.spare(w.identification(), "mri:descriptiveKeywords"), "mri:MD_Keywords")
		}
		if !seen[keyword] {
			w.addText(groups[keyword.Vocabulary], "mri:keyword", keyword.Text)
		}
		seen[keyword] = true
	}
	for vocabulary, group := range groups {
		if vocabulary != "" {
			thesaurus := w.add(group, "mri:thesaurusName/cit:CI_Citation")
			w.addText(thesaurus, "cit:title", vocabulary)
			w.addNil(thesaurus, "cit:date")
		}
	}
}

func (w *writer) fillRights(documentation []listing.Documentation) {
	var rights []string
	for _, d := range documentation {
		if text := strings.TrimSpace(cmp.Or(d.Text, d.Title) + " " + d.URL); d.Type == "rights" && !slices.Contains(rights, text) {
			rights = append(rights, text)
		}
	}
	if len(rights) > 0 && !slices.ContainsFunc(w.properties(w.identification(), "mri:resourceConstraints"), statesRights) {
		constraints := w.add(w.spare(w.identification(), "mri:resourceConstraints"), "mco:MD_LegalConstraints")
		for _, text := range rights {
			w.addText(constraints, "mco:useLimitation", text)
		}
	}
}

// statesRights tells terms of use, in words or by a link, from constraints that
// hold only a code such as "unclassified".
func statesRights(constraints *etree.Element) bool {
	if len(iso.Children(constraints)) == 0 {
		return hasValue(constraints)
	}
	for text := range iso.Texts(constraints, "CharacterString", "Anchor") {
		if strings.TrimSpace(text) != "" {
			return true
		}
	}
	return len(iso.Find(constraints, "Anchor")) > 0
}
