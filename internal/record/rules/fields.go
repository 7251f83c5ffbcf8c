package rules

import (
	"fmt"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/dates"
	"github.com/harvest/harvest/internal/record/fill"
	"github.com/harvest/harvest/internal/record/iso"
)

var (
	identifierMissing = Define("identifier-missing", Error, "no identifier",
		"To take it from the listing, harvest with --modifier repair")
	titleMissing = Define("title-missing", Error, "no title",
		"To take it from the listing, harvest with --modifier repair")
	abstractMissing = Define("abstract-missing", Warning, "no abstract",
		"data.gov refuses such a record. To repeat the title, harvest with --modifier 'default=abstract={{.Title}}'")
)

func (j *judge) checkNames() {
	hasID, hasTitle := true, j.HasIdentification // whether there is one to give, and a place for it
	if j.repair != nil {
		hasID, hasTitle = j.repair.names.Identifier() != "", hasTitle && j.repair.names.Title() != ""
	}
	needsID := j.Identifier == "" && j.addIf(hasID, identifierMissing, "")
	needsTitle := j.Title == "" && j.addIf(hasTitle, titleMissing, "")
	if j.Abstract == "" {
		j.add(abstractMissing, "")
	}
	if j.repair != nil && (needsID || needsTitle) {
		j.fail(fill.Record(j.draft, j.repair.names))
		j.stale = true
	}
}

var dateStampUnreadable = Define("datestamp-unreadable", Error, "no readable dateStamp",
	"To date every record by its last change, harvest with --modifier stamp")

func (j *judge) checkDateStamp() {
	if j.DateStamp == "" {
		j.addRepairable(dateStampUnreadable, "it is missing or empty")
		j.edit(j.supplyDateStamp)
		return
	}
	if j.hasReadableStamp() {
		return
	}
	legal, readable := legalDate(j.DateStamp)
	if _, err := dates.Parse(legal); !j.addIf(readable && err == nil, dateStampUnreadable, fmt.Sprintf("%.60q is not an ISO 8601 date", j.DateStamp)) {
		return
	}
	j.edit(func(main *etree.Element) {
		for _, stamp := range append(iso.Select(main, "dateStamp"), iso.Select(main, "dateInfo/*/date")...) {
			if firstText(stamp) == j.DateStamp {
				_, err := iso.SetValue(stamp, legal)
				j.fail(err)
			}
		}
	})
}

// supplyDateStamp takes the citation's date or, failing that, the time of the record's last change.
func (j *judge) supplyDateStamp(main *etree.Element) {
	date, _ := legalDate(j.CitationDate)
	if _, err := dates.Parse(date); err != nil || iso.MDBNamespace(main) != "" {
		j.repair.host.StampWhenChanged()
		return
	}
	_, err := iso.SetValue(iso.Property(main, iso.GMD, "dateStamp"), date)
	j.fail(err)
}

func (j *judge) hasReadableStamp() bool {
	_, err := dates.Parse(j.DateStamp)
	return err == nil
}

var keywordsEmpty = Define("keywords-empty", Warning, "a keyword group without a keyword breaks the schema", useRepair)

func (j *judge) checkKeywordGroups() {
	if j.Without.Keyword == 0 {
		return
	}
	j.addRepairable(keywordsEmpty, "")
	j.removeIf("identificationInfo/*/descriptiveKeywords/*", func(group *etree.Element) bool { return group.SelectElement("keyword") == nil })
}
