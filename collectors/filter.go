package collectors

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/record/pattern"
)

// patterns match as Python's re.match does.
type patterns []prefixPattern

type prefixPattern struct {
	*pattern.Pattern
	needs string // text that every match holds
}

// wordsAnywhere matches the commonest patterns, such as the default skips. Looking
// for their words first spares a backtracking search of every name in a catalog.
var wordsAnywhere = regexp.MustCompile(`^\.\*(?:\(\?<!(?:\w|\[\w+\])+\))?([\w -]+)(?:\.\*)?$`)

func compilePatterns(sources []string) (patterns, error) {
	compiled := make(patterns, len(sources))
	for i, source := range sources {
		var err error
		if compiled[i].Pattern, err = pattern.CompilePrefix(source); err != nil {
			return nil, err
		}
		if match := wordsAnywhere.FindStringSubmatch(source); match != nil {
			compiled[i].needs = match[1]
		}
	}
	return compiled, nil
}

// first returns the first pattern that matches text, or nil. After an error the
// listing must stop, as every further value could cost as much.
func (ps patterns) first(text string) (*pattern.Pattern, error) {
	for _, p := range ps {
		if !strings.Contains(text, p.needs) {
			continue
		}
		if matched, err := p.Match(text); matched || err != nil {
			return p.Pattern, err
		}
	}
	return nil, nil
}

// Filter selects records by what a listing shows of them. The zero value keeps all.
type Filter struct {
	selects       patterns
	selectText    string
	after, before time.Time
}

// NewFilter returns a filter that keeps the records which start with a match of
// one of the regular expressions in selects, as Python's re.match has it, and were
// modified from after on and before before. Each of the three may be empty.
func NewFilter(selects []string, after, before time.Time) (Filter, error) {
	if !after.IsZero() && !before.IsZero() && !after.Before(before) {
		return Filter{}, errors.New("the date to list after must be earlier than the date to list before")
	}
	compiled, err := compilePatterns(selects)
	selectText := strings.Join(slices.Sorted(slices.Values(selects)), " or ")
	return Filter{selects: compiled, selectText: selectText, after: after, before: before}, err
}

// Decide returns the decision on ref, to be passed to [Session.Report]. The
// selects are matched against subject, which is usually [Ref.ID]. A record without
// a date passes the dates. An error means that a pattern is too slow to go on with.
func (f Filter) Decide(ref Ref, subject string) (Decision, error) {
	d := Decision{Verdict: Kept, Subject: subject, Key: cmp.Or(ref.Key, ref.URL)}
	match, err := f.selects.first(subject)
	switch {
	case len(f.selects) > 0 && match == nil || err != nil:
		d.Verdict, d.Reason = NotSelected, f.selectText
	case ref.Modified.IsZero():
	case ref.Modified.Before(f.after):
		d.Verdict, d.Reason = OutOfDates, "modified before "+f.after.Format(time.RFC3339)
	case !f.before.IsZero() && !ref.Modified.Before(f.before):
		d.Verdict, d.Reason = OutOfDates, "modified since "+f.before.Format(time.RFC3339)
	}
	return d, err
}

// HasDates reports whether the filter has a date, for [Source.MayBeEmpty].
func (f Filter) HasDates() bool { return !f.after.IsZero() || !f.before.IsZero() }

// String is the filter's part of [Source.Filter].
func (f Filter) String() string {
	return fmt.Sprintf("select=%q after=%d before=%d", f.selectText, f.after.Unix(), f.before.Unix())
}
