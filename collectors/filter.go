package collectors

import (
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

// filter is what every collector can decide from a listing entry alone.
type filter struct {
	selects       patterns
	selectText    string
	after, before time.Time
}

func newFilter(selects []string, after, before time.Time) (filter, error) {
	if !after.IsZero() && !before.IsZero() && !after.Before(before) {
		return filter{}, errors.New("the date to list after must be earlier than the date to list before")
	}
	compiled, err := compilePatterns(selects)
	selectText := strings.Join(slices.Sorted(slices.Values(selects)), " or ")
	return filter{selects: compiled, selectText: selectText, after: after, before: before}, err
}

// judge decides on a record with that identifier and modified date. A record
// without a date passes, since nothing shows it to be outside.
func (f filter) judge(id string, modified time.Time) (verdict Verdict, reason string, err error) {
	if len(f.selects) > 0 {
		if match, err := f.selects.first(id); match == nil || err != nil {
			return NotSelected, f.selectText, err
		}
	}
	switch {
	case modified.IsZero():
	case modified.Before(f.after):
		return OutOfDates, "modified before " + f.after.Format(time.RFC3339), nil
	case !f.before.IsZero() && !modified.Before(f.before):
		return OutOfDates, "modified since " + f.before.Format(time.RFC3339), nil
	}
	return Kept, "", nil
}

func (f filter) hasDates() bool { return !f.after.IsZero() || !f.before.IsZero() }

// String is the filter's part of [Source.Filter].
func (f filter) String() string {
	return fmt.Sprintf("select=%q after=%d before=%d", f.selectText, f.after.Unix(), f.before.Unix())
}
