package build

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/record/cf"
)

// Series gathers what the files of one product have in common.
type Series struct {
	// Files is how many there are, whether or not they are read.
	Files int
	// First and Last name the files at either end.
	First, Last string

	read      int
	earliest  cf.Attributes
	merged    Content
	variables map[string]bool
	boxes     []cf.Box
}

// Alike reports whether two files have the same variables and box, so that those
// between them need not be read.
func Alike(a, b Content) bool {
	names := func(c Content) []string {
		list := make([]string, len(c.Variables))
		for i, v := range c.Variables {
			list[i] = v.Name
		}
		slices.Sort(list)
		return list
	}
	x, y := a.Extent.Box, b.Extent.Box
	if x == nil || y == nil {
		return x == y && slices.Equal(names(a), names(b))
	}
	const rounding = 1e-4 // degrees: the same grid, stored with another precision
	gap := max(math.Abs(x.West-y.West), math.Abs(x.East-y.East), math.Abs(x.South-y.South), math.Abs(x.North-y.North))
	return gap < rounding && slices.Equal(names(a), names(b))
}

// Add takes in a file. Add them from the first to the last.
func (s *Series) Add(file Content) {
	if s.read++; s.read == 1 {
		s.earliest, s.variables = file.Attributes, map[string]bool{}
	}
	s.merged.Attributes, s.merged.Origin = file.Attributes, file.Origin
	for _, v := range file.Variables {
		if !s.variables[v.Name] {
			s.variables[v.Name] = true
			s.merged.Variables = append(s.merged.Variables, v)
		}
	}
	whole, part := &s.merged.Extent, file.Extent
	if box := part.Box; box != nil && (len(s.boxes) == 0 || s.boxes[len(s.boxes)-1] != *box) {
		s.boxes = append(s.boxes, *box)
	}
	whole.Period, whole.Vertical = joinPeriods(whole.Period, part.Period), joinVerticals(whole.Vertical, part.Vertical)
	// One file's number of time steps says nothing of the whole.
	whole.Axes = slices.DeleteFunc(slices.Clone(part.Axes), func(a cf.Axis) bool { return a.Kind == cf.Time })
}

func joinPeriods(a, b *cf.Period) *cf.Period {
	if a == nil {
		return b
	} else if b == nil {
		return a
	}
	joined := *b
	if a.Start.Before(b.Start) {
		joined.Start = a.Start
	}
	if a.End.After(b.End) && !b.Ongoing {
		joined.End = a.End
	}
	return &joined
}

func joinVerticals(a, b *cf.Vertical) *cf.Vertical {
	if a == nil {
		return b
	} else if b == nil {
		return a
	}
	lowA, highA := heights(a)
	lowB, highB := heights(b)
	return &cf.Vertical{Min: min(lowA, lowB), Max: max(highA, highB)}
}

// Record returns the record of the series, in the words of its last file.
func (s *Series) Record(entry Entry) []byte {
	content := s.merged
	content.Attributes = sharedAttributes(s.earliest, content.Attributes)
	if len(s.boxes) > 0 {
		box := cf.Union(s.boxes...)
		box.Source, content.Extent.Box = s.boxes[0].Source, &box
	}
	r := newRecord(entry, content)
	r.series = s
	return r.bytes()
}

func (s *Series) summary() string {
	if s.Files == 1 {
		return fmt.Sprintf("The series has one file, %s.", s.First)
	}
	return fmt.Sprintf("The series has %d files, from %s to %s, of which %d were read.", s.Files, s.First, s.Last, s.read)
}

// perFile are the attributes that are true of a series only if all its files agree.
var perFile = slices.Concat([]string{"id", "history", "time_coverage_duration", "geospatial_bounds"}, doiNames, uuidNames)

// sharedAttributes returns those of the last file, less what is true of it alone.
func sharedAttributes(first, last cf.Attributes) (shared cf.Attributes) {
	for _, a := range last {
		isAmong := func(names ...string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, a.Name) })
		}
		switch earlier := first.Text(a.Name); {
		case earlier == a.String():
		case isAmong(perFile...):
			continue
		case isAmong(creationNames...), isAmong("date_issued"):
			a = cf.Text(a.Name, earlier)
		case earlier != "" && (isAmong("title") || isAmong(abstractNames...)):
			a = cf.Text(a.Name, withoutDates(a.String(), earlier))
		}
		shared = append(shared, a)
	}
	return shared
}

// withoutDates removes from text the words that tell it from other, if they look
// like the date of one file: "SST for 2 May 2020" becomes "SST".
func withoutDates(text, other string) string {
	words, others := strings.Fields(text), strings.Fields(other)
	if len(words) != len(others) {
		return text
	}
	isDate := func(i int) bool { return i >= 0 && i < len(words) && dateWord.MatchString(words[i]) }
	drop := make([]bool, len(words))
	for i := range words {
		switch {
		case words[i] == others[i] || drop[i]:
		case !isDate(i):
			return text
		default: // the parts of the date that happen to be equal go too
			from := i
			for isDate(from - 1) {
				from--
			}
			if from > 0 && slices.Contains([]string{"for", "on", "of", "at", "from", "in"}, words[from-1]) {
				from--
			}
			for j := from; j <= i || isDate(j); j++ {
				drop[j] = true
			}
		}
	}
	var kept []string
	for i, word := range words {
		if !drop[i] {
			kept = append(kept, word)
		}
	}
	return strings.TrimRight(strings.Join(kept, " "), " ,:;-")
}

// dateWord matches a word of a date, or one that holds a date, as a file's name does.
var dateWord = regexp.MustCompile(`(?i)\d{6}|^\W*(\d[\d:/.tz-]*|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|tember|ober|ember)?)\W*$|\d{4}-\d\d`)
