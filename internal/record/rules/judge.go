package rules

import (
	"slices"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

// Finding is one place where a record breaks a rule.
type Finding struct {
	*Rule
	Detail     string // the values at fault; may be empty
	Repairable bool   // repair mends it, given the same catalogs
}

// Judge applies the general rules, and those of the catalogs, to a record.
func Judge(record *iso.Record, catalogs ...Catalog) []Finding {
	j := judge{draft: record.Draft()}
	j.run(catalogs)
	return j.findings
}

// judge takes one record through the rules.
type judge struct {
	*iso.Fields
	draft    *iso.Draft
	findings []Finding

	repair *repairing // nil if the record is only judged
	stale  bool       // an edit has outdated Fields
	err    error      // of the first edit that failed
}

var generalChecks = []func(*judge){
	(*judge).checkNames, (*judge).checkDateStamp, (*judge).checkBoxes, (*judge).checkPeriods,
	(*judge).checkKeywordGroups, (*judge).checkValues,
}

// run lets each check see the repairs of those before it.
func (j *judge) run(catalogs []Catalog) {
	j.Fields = j.draft.Fields()
	apply := func(checks []func(*judge)) {
		for _, check := range checks {
			if j.stale {
				j.Fields, j.stale = j.draft.Fields(), false
			}
			check(j)
		}
	}
	apply(generalChecks)
	for _, catalog := range catalogChecks {
		if slices.Contains(catalogs, catalog.name) {
			apply(catalog.checks)
		}
	}
}

// add notes a finding that repair leaves alone.
func (j *judge) add(rule *Rule, detail string) { j.addIf(false, rule, detail) }

// addRepairable notes a finding that the caller goes on to mend.
func (j *judge) addRepairable(rule *Rule, detail string) { j.addIf(true, rule, detail) }

// addIf notes a finding and reports whether to mend it: either that is safe, or
// the user has asked for this rule's repair by name.
func (j *judge) addIf(safe bool, rule *Rule, detail string) (mend bool) {
	mend = safe || j.repair != nil && slices.Contains(j.repair.requested, rule)
	j.findings = append(j.findings, Finding{Rule: rule, Detail: detail, Repairable: mend})
	return mend
}

// edit runs change on the metadata element, unless the record is only judged.
func (j *judge) edit(change func(main *etree.Element)) {
	if j.repair != nil {
		j.inspect(func(main *etree.Element) bool { change(main); return true })
	}
}

// inspect passes the metadata element to visit, which reports whether it changed it.
func (j *judge) inspect(visit func(main *etree.Element) (changed bool)) {
	j.fail(j.draft.Edit(func(doc *etree.Document) (bool, error) {
		main := iso.Main(doc)
		changed := main != nil && visit(main)
		j.stale = j.stale || changed
		return changed, nil
	}))
}

// removeIf removes the classes at a path for which unwanted is true, each with
// its property. It may also edit those that stay.
func (j *judge) removeIf(path string, unwanted func(class *etree.Element) bool) {
	j.edit(func(main *etree.Element) {
		var properties []etree.Token // removed at once, as each removal costs a pass over the siblings
		for _, class := range iso.Select(main, path) {
			if unwanted(class) {
				properties = append(properties, class.Parent())
			}
		}
		iso.Remove(properties...)
	})
}

func (j *judge) fail(err error) {
	if j.err == nil {
		j.err = err
	}
}

// firstText returns the value of a property as iso.Fields has it.
func firstText(e *etree.Element) string {
	if e == nil {
		return ""
	}
	return string(xmlscan.ViewOf(e).AppendFirstText(nil))
}
