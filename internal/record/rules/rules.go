// Package rules tells what catalogs will refuse or misplace in an ISO record,
// and mends it where that invents no fact.
//
// Each rule is written once, with its repair beside it. [Judge] runs that code
// with the edits switched off, and [Repair.Apply] with them on.
package rules

import (
	"slices"
	"strings"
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
	Remedy   string   `json:"remedy"` // quotes the options to paste, if any will do

	onRequest bool // its repair is a guess or loses something, so the user must name it
}

var all []*Rule

// Define adds a rule to those that All returns. Call it only to initialise a
// package's variables.
func Define(name string, severity Severity, summary, remedy string) *Rule {
	rule := &Rule{Name: name, Severity: severity, Summary: summary, Remedy: remedy}
	all = append(all, rule)
	return rule
}

// defineOnRequest defines a rule whose repair the user must ask for by name.
// The advice leads up to that request.
func defineOnRequest(name string, severity Severity, summary, advice string) *Rule {
	rule := Define(name, severity, summary, advice+" --modifier repair="+name)
	rule.onRequest = true
	return rule
}

// useRepair is the remedy of the general rules that repair always mends.
const useRepair = "Harvest with --modifier repair"

// All returns every rule.
func All() []*Rule { return slices.Clone(all) }
