// Package datepath finds the dates in a file's path, and so the paths that
// differ in nothing else.
package datepath

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Path is a path with its dates taken out.
type Path struct {
	// Template has a letter for each digit of a date: sst/YYYY/sst_YYYYMMDD.nc.
	Template string
	// When orders the paths of one template by time. It is empty if there is no date.
	When string
}

// Parse takes the dates out of a path.
func Parse(path string) Path { return parse(path, nil) }

func parse(path string, serials map[slot]bool) Path {
	var template, when []byte
	var last field
	for n := range numbers(path) {
		if n.from < last.to {
			continue
		}
		fields := dateAt(path, n)
		if fields == nil {
			fields = remainder(path, n, last)
		}
		if fields == nil || isBare(fields, n) && len(serials) > 0 && serials[slotOf(path, n)] {
			continue
		}
		for _, f := range fields {
			template = append(append(template, path[last.to:f.from]...), f.unit.letters...)
			when, last = strconv.AppendInt(when, int64(10_000+f.value), 10), f
		}
	}
	if when == nil {
		return Path{Template: path}
	}
	return Path{string(append(template, path[last.to:]...)), string(when)}
}

// span is a part of a path.
type span struct{ from, to int }

// numbers yields each run of digits.
func numbers(path string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for i := 0; i < len(path); i++ {
			if end := endOfDigits(path, i); end > i {
				if !yield(span{i, end}) {
					return
				}
				i = end
			}
		}
	}
}

func endOfDigits(path string, i int) int {
	for i < len(path) && '0' <= path[i] && path[i] <= '9' {
		i++
	}
	return i
}

// unit is a part of a date.
type unit struct {
	letters  string
	min, max int
}

var (
	year = unit{"YYYY", 1800, 2300}
	// Days of the year came with satellites. Before, 1901234 is an Argo float.
	recentYear = unit{"YYYY", 1970, 2099}
	modelYear  = unit{"YYYY", 0, 9999}
	month      = unit{"MM", 1, 12}
	day        = unit{"DD", 1, 31} // in any month, as model calendars have a 30 February
	dayOfYear  = unit{"DDD", 1, 366}
	hour       = unit{"hh", 0, 24}
	minute     = unit{"mm", 0, 59}
	second     = unit{"ss", 0, 60}
	tenth      = unit{"s", 0, 9}
)

// field is a unit at its place in a path.
type field struct {
	span
	unit  unit
	value int
}

// A number may be any start of these, from the year on.
var (
	calendarDate  = []unit{year, month, day, hour, minute, second}
	ordinalDate   = []unit{recentYear, dayOfYear, hour, minute, second, tenth}
	ordinalPeriod = []unit{recentYear, dayOfYear, recentYear, dayOfYear}
	modelDate     = []unit{modelYear, month, day, hour, minute, second}
)

// read splits a number into the first of units, or returns nil if it does not fit.
func read(path string, n span, units []unit) (fields []field) {
	for _, u := range units {
		to := n.from + len(u.letters)
		if to > n.to {
			break
		}
		value, _ := strconv.Atoi(path[n.from:to]) // at most four digits
		if value < u.min || value > u.max {
			break
		}
		if fields, n.from = append(fields, field{span{n.from, to}, u, value}), to; to == n.to {
			return fields
		}
	}
	return nil
}

// dateAt returns the date that starts with the number n, or nil.
func dateAt(path string, n span) []field {
	if n.to-n.from < len(year.letters) {
		return nil
	}
	if fields := modelRange(path, n); fields != nil {
		return fields
	}
	// GOES's _s20230101200204 and MODIS's period A20021012002108 count days of the
	// year, though some pass for calendar dates.
	layouts := [][]unit{calendarDate, ordinalDate}
	if n.to-n.from == len("YYYYMMDDhhmmss") {
		switch mark := path[max(n.from-2, 0):n.from]; {
		case mark == "_s" || mark == "_e" || mark == "_c":
			layouts = [][]unit{ordinalDate, calendarDate}
		case strings.HasPrefix(path[n.to:], ".L3"):
			layouts = [][]unit{ordinalPeriod}
		}
	}
	var fields []field
	for _, units := range layouts {
		if fields == nil {
			fields = read(path, n, units)
		}
	}
	if fields == nil {
		return nil
	}
	for more := fields; more != nil; {
		more = continuation(path, fields[len(fields)-1])
		fields = append(fields, more...)
	}
	before, after := path[:n.from], path[n.to:]
	if isBare(fields, n) && isLabelled(before, after) || strings.HasSuffix(before, "/v") && strings.HasPrefix(after, "/") {
		return nil // a station or a level, or the folder of a version
	}
	return fields
}

// remainder reads a number in a file's name as the rest of the date that its
// folders began, as in 2020/sst_0131.nc, or as the hour in gfs.t06z.
func remainder(path string, n span, last field) []field {
	before, after := path[:n.from], path[n.to:]
	switch digits := n.to - n.from; {
	case last.to == 0:
	case digits == 2 && strings.HasSuffix(before, ".t") && strings.HasPrefix(after, "z"):
		return read(path, n, []unit{hour})
	case path[last.to] != '/' || !strings.HasPrefix(after, ".") || strings.ContainsAny(after, "/_") || isLetter(rune(path[n.from-1])) || isLabelled(before, after):
	case last.unit == year && digits == len("MMDD"):
		return read(path, n, []unit{month, day})
	case last.unit == month && digits == len("DD"):
		return read(path, n, []unit{day})
	}
	return nil
}

// modelRange reads a period such as 000101-010012, whose years may be any.
func modelRange(path string, n span) []field {
	end := span{n.to + 1, endOfDigits(path, n.to+1)}
	if n.to-n.from < len("YYYYMM") || end.to-end.from != n.to-n.from || path[n.to] != '-' {
		return nil
	}
	first, last := read(path, n, modelDate), read(path, end, modelDate)
	if first == nil || last == nil {
		return nil
	}
	return append(first, last...)
}

// next has the ways in which a date goes on after a unit, and the separators before each.
var next = map[string][]struct {
	separators []string
	units      []unit
}{
	"YYYY": {
		{[]string{"-", "_", ".", "/", "m", "M", "/M", "/m"}, calendarDate[1:]},
		{[]string{"-", "_", ".", "/", "d"}, ordinalDate[1:2]},
	},
	"MM":  {{[]string{"-", "_", ".", "/", "d", "D", "/D", "/d"}, calendarDate[2:3]}},
	"DD":  {{[]string{"-", "_", ".", "/", "T", "t", "h", " ", "_T", ".t", ".T"}, calendarDate[3:]}},
	"DDD": {{[]string{"-", "_", ".", "/", "T"}, calendarDate[3:]}},
	"hh":  {{[]string{"-", "_", ":"}, calendarDate[4:]}},
	"mm":  {{[]string{"-", "_", ":"}, calendarDate[5:]}},
}

var monthNames = strings.Fields("january february march april may june july august september october november december")

// continuation returns the fields of a date that follow last after a separator.
func continuation(path string, last field) []field {
	for _, way := range next[last.unit.letters] {
		for _, separator := range way.separators {
			if !strings.HasPrefix(path[last.to:], separator) {
				continue
			}
			from := last.to + len(separator)
			n := span{from, endOfDigits(path, from)}
			rest, first := path[n.to:], way.units[0]
			isFolder := strings.HasSuffix(separator, "/") && strings.HasPrefix(rest, "/")
			switch {
			case n.to == n.from && first == month:
				if named := monthAt(path, from); named != nil {
					return named
				}
			case hasUnit(rest):
			case n.to-n.from == 1 && isFolder && path[from] != '0' && (first == month || first == day):
				return []field{{n, first, int(path[from] - '0')}}
			case separator == "/" && !isFolder && (first == dayOfYear || first == hour): // a file called 101.nc
			default:
				if fields := read(path, n, way.units); fields != nil {
					return fields
				}
			}
		}
	}
	return nil
}

func monthAt(path string, from int) []field {
	word := strings.ToLower(path[from : len(path)-len(strings.TrimLeftFunc(path[from:], isLetter))])
	i := slices.IndexFunc(monthNames, func(name string) bool { return word == name || word == name[:3] })
	if i < 0 {
		return nil
	}
	return []field{{span{from, from + len(word)}, month, i + 1}}
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// hasUnit reports whether the text after a number makes it a measure, as in 10m
// or 25km. In y2020m01d15, 00Z and 01T06 the letters belong to the date.
func hasUnit(rest string) bool {
	after := strings.TrimLeftFunc(rest, isLetter)
	switch strings.ToLower(rest[:len(rest)-len(after)]) {
	case "", "z", "utc":
		return false
	case "t", "d", "h":
		return endOfDigits(after, 0) == 0
	}
	return true
}
