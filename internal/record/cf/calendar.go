package cf

import (
	"math"
	"sort"
	"strings"
)

// calendar says which days there are. Years are astronomical: 0 precedes 1.
type calendar string

const (
	standard  calendar = "standard" // Julian until 4 October 1582, then Gregorian
	proleptic calendar = "proleptic_gregorian"
	julian    calendar = "julian"
	noLeap    calendar = "noleap"
	allLeap   calendar = "all_leap"
	days360   calendar = "360_day"
)

// calendars are by name, without separators. "none" is not one.
var calendars = map[string]calendar{
	"": standard, "standard": standard, "gregorian": standard, "utc": standard, "tai": standard,
	"prolepticgregorian": proleptic, "proleptic": proleptic, "iso8601": proleptic, "julian": julian,
	"noleap": noLeap, "365day": noLeap, "365days": noLeap, "365": noLeap,
	"allleap": allLeap, "366day": allLeap, "366days": allLeap, "366": allLeap,
	"360day": days360, "360days": days360, "360": days360, "uniform30day": days360,
}

var withoutSeparators = strings.NewReplacer(" ", "", "_", "", "-", "")

// squeeze removes the differences of case and separators between spellings.
func squeeze(text string) string { return withoutSeparators.Replace(strings.ToLower(text)) }

// date is a day of some calendar.
type date struct{ year, month, day int }

var daysBeforeMonth = [...]int{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334}

// firstGregorianDay is the number of 15 October 1582.
var firstGregorianDay = proleptic.dayNumber(date{1582, 10, 15})

// dayNumber counts days from a fixed one, which the real calendars share.
func (c calendar) dayNumber(d date) int {
	days := 365*d.year + daysBeforeMonth[d.month-1] + d.day
	leapYears := d.year // the last year whose February is over
	if d.month <= 2 {
		leapYears--
	}
	switch c {
	case days360:
		return 360*d.year + 30*(d.month-1) + d.day
	case noLeap:
		return days
	case allLeap:
		return days + leapYears
	}
	gregorian := days + floorDiv(leapYears, 4) - floorDiv(leapYears, 100) + floorDiv(leapYears, 400)
	if c == proleptic || c == standard && d.year*10000+d.month*100+d.day >= 1582_10_15 {
		return gregorian
	}
	return days + floorDiv(leapYears, 4) - 2
}

// maxYear bounds the years that are counted in, either side of year 0.
const maxYear = 1_000_000

// date undoes dayNumber.
func (c calendar) date(number int) date {
	if c == standard {
		if c = julian; number >= firstGregorianDay {
			c = proleptic
		}
	}
	month := sort.Search(24*maxYear, func(i int) bool { return c.dayNumber(firstOfMonth(i-12*maxYear+1)) > number })
	d := firstOfMonth(month - 12*maxYear)
	d.day += number - c.dayNumber(d)
	return d
}

// firstOfMonth returns the start of a month, counted from January of year 0.
func firstOfMonth(month int) date {
	year := floorDiv(month, 12)
	return date{year, month - 12*year + 1, 1}
}

func floorDiv(a, b int) int { return int(math.Floor(float64(a) / float64(b))) }
