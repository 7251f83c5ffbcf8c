// Package fill adds to an ISO record what it lacks and a listing knows. It
// overwrites nothing, and writes ISO 19139 or ISO 19115-3 to suit the record.
package fill

import (
	"cmp"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/listing"
)

// Dataset is what is known of a record's dataset. Any field may be empty.
type Dataset struct {
	ID, Name string
	// FileName stands in for either of those.
	FileName string
	Access   []listing.Access
	Metadata *listing.Metadata
}

// Identifier returns what a record without one is given.
func (d Dataset) Identifier() string { return cmp.Or(strings.TrimSpace(d.ID), d.fileStem()) }

// Title returns what a record without one is given.
func (d Dataset) Title() string { return cmp.Or(strings.TrimSpace(d.Name), d.fileStem()) }

func (d Dataset) fileStem() string {
	name := d.FileName
	if stem := len(name) - len(".xml"); stem > 0 && strings.EqualFold(name[stem:], ".xml") {
		name = name[:stem]
	}
	return strings.TrimSpace(name)
}

// Record adds all that d has and the record lacks.
func Record(draft *iso.Draft, d Dataset) error {
	return fill(draft, d, false)
}

// Unusable is [Record] for a record without an identifier or a title, or one of
// ncISO's without any link to its data. It leaves others alone.
func Unusable(draft *iso.Draft, d Dataset) error {
	return fill(draft, d, true)
}

func fill(draft *iso.Draft, d Dataset, onlyIfUnusable bool) error {
	fields := *draft.Fields()
	isNamed := fields.Identifier != "" && fields.Title != ""
	if isNamed && (onlyIfUnusable && !fields.NcISO || len(d.Access) == 0 && d.Metadata == nil) {
		return nil
	}
	return draft.Edit(func(doc *etree.Document) (changed bool, err error) {
		main := iso.Main(doc)
		if main == nil {
			return false, nil
		}
		w := &writer{Fields: fields, main: main, mdb: iso.MDBNamespace(main)}
		links := linksTo(d.Access)
		missing := w.missingLinks(links)
		if onlyIfUnusable && isNamed && (len(links) == 0 || len(missing) < len(links)) {
			return false, nil
		}
		if identifier := d.Identifier(); fields.Identifier == "" && identifier != "" {
			if w.changed, err = iso.SetIdentifier(doc, identifier); err != nil {
				return w.changed, err
			}
		}
		w.fillTitle(d.Title())
		if d.Metadata != nil {
			w.describe(d.Metadata)
		}
		w.addLinks(missing)
		return w.changed, nil
	})
}
