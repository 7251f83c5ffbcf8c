package rules

import (
	"fmt"

	"github.com/harvest/harvest/internal/record/dates"
)

const correctValue = "Correct it at the source, or harvest with --modifier set."

// Rules about a record's fields.
var (
	identifierMissing = Define("identifier-missing", Error, "no identifier",
		"Harvest with --modifier fill, or --modifier identifier=TEMPLATE.")
	titleMissing = Define("title-missing", Error, "no title",
		"Harvest with --modifier fill, which takes the title from the listing.")
	abstractMissing = Define("abstract-missing", Warning, "no abstract",
		"data.gov refuses such a record. Add one at the source, or harvest with --modifier set.")
	dateStampUnreadable = Define("datestamp-unreadable", Error, "no readable dateStamp",
		"Harvest with --modifier stamp.")
)

// checkFields applies the rules that hold for every catalog.
func (j *judge) checkFields() {
	if j.Identifier == "" {
		j.add(identifierMissing, "")
	}
	if j.Title == "" {
		j.add(titleMissing, "")
	}
	if j.Abstract == "" {
		j.add(abstractMissing, "")
	}
	if j.DateStamp == "" {
		j.add(dateStampUnreadable, "it is missing or empty")
	} else if _, err := dates.Parse(j.DateStamp); err != nil {
		j.add(dateStampUnreadable, fmt.Sprintf("%.60q is not an ISO 8601 date", j.DateStamp))
	}
}
