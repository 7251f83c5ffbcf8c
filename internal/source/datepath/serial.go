package datepath

import (
	"slices"
	"strings"
)

// A number such as 2001 or 199012 may be a date or a station. The words around it
// tell, and so do the numbers that other files have in its place.

// isBare reports whether a date is just one number, too short to be sure of.
func isBare(fields []field, n span) bool {
	return fields[len(fields)-1].to == n.to && n.to-n.from < len("YYYYMMDD")
}

var (
	labels = strings.Fields(`station stn sta st site buoy mooring gauge gage float platform wmo id no nr cast profile
		well run member ens tile orbit cycle depth level lev`)
	measures = strings.Fields("m km nm db dbar mb pa hpa x")
)

// isLabelled reports whether the text before or after a number says that it is no date.
func isLabelled(before, after string) bool {
	if word := after[:len(after)-len(strings.TrimLeftFunc(after, isLetter))]; slices.Contains(measures, strings.ToLower(word)) {
		return true
	}
	isFileName := strings.HasSuffix(before, "/") && !strings.HasPrefix(after, "/")
	before = strings.TrimRight(before, "-_./ #")
	word := strings.ToLower(before[len(strings.TrimRightFunc(before, isLetter)):])
	if isFileName { // stations/2001.nc is a station; stations/2001/ and stations_2001.nc are years
		word = strings.TrimSuffix(word, "s")
	}
	return slices.Contains(labels, word)
}

// slot is the place of a number in all paths that differ only in their digits.
type slot struct {
	shape string
	from  int
}

func slotOf(path string, n span) slot {
	shape := []byte(path)
	for other := range numbers(path) {
		for i := other.from; i < other.to; i++ {
			shape[i] = '0'
		}
	}
	return slot{string(shape), n.from}
}

// Siblings are the paths of one folder. The zero value is ready.
type Siblings struct {
	strays  map[slot]string // a number that is no date
	serials map[slot]bool   // slots with two such numbers, as one may be a placeholder like 9999
}

// Add notes a path. Add all of them before any is parsed.
func (s *Siblings) Add(path string) {
	for n := range numbers(path) {
		digits := path[n.from:n.to]
		if len(digits) < len("YYYY") || len(digits) >= len("YYYYMMDD") || read(path, n, calendarDate) != nil || read(path, n, ordinalDate) != nil {
			continue
		}
		if s.strays == nil {
			s.strays, s.serials = map[slot]string{}, map[slot]bool{}
		}
		at := slotOf(path, n)
		if other, met := s.strays[at]; !met {
			s.strays[at] = digits
		} else if other != digits {
			s.serials[at] = true
		}
	}
}

// Parse is [Parse], but knows a serial number by its siblings.
func (s *Siblings) Parse(path string) Path { return parse(path, s.serials) }
