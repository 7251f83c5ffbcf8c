// Package rules tells what catalogs will refuse or misplace in an ISO record.
package rules

import (
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/record/iso"
)

// Severity tells how a catalog takes a problem.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // the record is refused, lost or misplaced
	Warning Severity = "warning" // it depends on the catalog's version or settings, or the record is harder to find
)

// Compare puts errors first, as the alphabet happens to.
func (s Severity) Compare(other Severity) int { return strings.Compare(string(s), string(other)) }

// Rule is one thing that can be wrong with a record or its file.
type Rule struct {
	Name     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
	Remedy   string   `json:"remedy"`
}

var all []*Rule

// Define adds a rule to those that All returns. Call it only to initialise a
// package's variables.
func Define(name string, severity Severity, summary, remedy string) *Rule {
	rule := &Rule{Name: name, Severity: severity, Summary: summary, Remedy: remedy}
	all = append(all, rule)
	return rule
}

// All returns every rule.
func All() []*Rule { return slices.Clone(all) }

// Finding is one place where a record breaks a rule.
type Finding struct {
	*Rule
	Detail     string // the values at fault; may be empty
	Repairable bool
}

// Judge applies the general rules, and those of the catalogs, to a record. It
// reads only the record's fields, and builds no tree.
func Judge(record *iso.Record, catalogs ...Catalog) []Finding {
	j := judge{Record: record}
	j.checkFields()
	j.checkBoxes()
	for _, period := range record.Periods {
		j.checkPeriod(period)
	}
	for _, catalog := range catalogs {
		catalogRules[catalog](&j)
	}
	return j.findings
}

// judge collects the findings of one record.
type judge struct {
	*iso.Record
	findings []Finding
}

func (j *judge) add(rule *Rule, detail string) {
	j.findings = append(j.findings, Finding{Rule: rule, Detail: detail})
}
