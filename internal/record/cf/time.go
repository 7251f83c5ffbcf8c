package cf

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/record/dates"
)

const (
	secondsPerDay   = 86400
	secondsPerMonth = 365.242198781 * secondsPerDay / 12
)

// timeUnits are in seconds, by their name in the singular.
var timeUnits = map[string]float64{
	"nanosecond": 1e-9, "nanosec": 1e-9, "ns": 1e-9, "microsecond": 1e-6, "microsec": 1e-6, "usec": 1e-6, "us": 1e-6,
	"millisecond": 1e-3, "millisec": 1e-3, "msec": 1e-3, "ms": 1e-3, "second": 1, "sec": 1, "s": 1,
	"minute": 60, "min": 60, "hour": 3600, "hr": 3600, "h": 3600,
	"day": secondsPerDay, "d": secondsPerDay, "week": 7 * secondsPerDay, "commonyear": 365 * secondsPerDay,
	"month": secondsPerMonth, "mon": secondsPerMonth, "year": 12 * secondsPerMonth, "yr": 12 * secondsPerMonth,
}

// unitIn looks a unit up in any spelling, and returns zero if it is not there.
func unitIn(units map[string]float64, name string) float64 {
	name = squeeze(name)
	return cmp.Or(units[name], units[strings.TrimSuffix(name, "s")])
}

// timeScale turns the numbers of a time coordinate into dates.
type timeScale struct {
	calendar calendar
	unit     float64 // in seconds
	epoch    date
	clock    float64 // seconds from the start of the epoch's day in UTC
}

var sinceEpoch = regexp.MustCompile(`(?i)^(?:\w+ )??(\w+) +(?:since|after|from|ref) +` +
	`(?:([+-]?\d{1,6})[-/](\d\d?)(?:[-/](\d\d?))?|(\d{4})(?:(\d\d)(\d\d))?)` + // date
	`(?:(?:[T_:-]| +)(\d\d?)(?:[: ]?(\d\d?)(?:[: ]?(\d\d?(?:\.\d*)?))?)?)?` + // clock
	` *(?:Z|UTC?|GMT)?(?:(?: *([+-])| +)(\d\d?):?(\d\d)?)? *(?:Z|\(?UTC?\)?|GMT)?$`) // zone

// parseTimeScale reads units such as "days since 1-1-1 00:00:0.0".
func parseTimeScale(units, calendarName string) (timeScale, bool) {
	m := sinceEpoch.FindStringSubmatch(units)
	if unit, epoch, found := strings.Cut(units, " since "); m == nil && found {
		if t, ok := ParseDate(epoch); ok { // such as "Jan 1, 2000"
			m = sinceEpoch.FindStringSubmatch(unit + " since " + t.Format(time.DateTime))
		}
	}
	if m == nil {
		return timeScale{}, false
	}
	number := func(texts ...string) float64 {
		n, _ := strconv.ParseFloat(cmp.Or(texts...), 64) // an absent part is 0
		return n
	}
	s := timeScale{
		calendar: calendars[squeeze(calendarName)], unit: unitIn(timeUnits, m[1]),
		epoch: date{int(number(m[2], m[5])), int(number(m[3], m[6], "1")), int(number(m[4], m[7], "1"))},
		clock: 3600*number(m[8]) + 60*number(m[9]) + number(m[10]),
	}
	if zone := 3600*number(m[12]) + 60*number(m[13]); m[11] == "-" {
		s.clock += zone
	} else {
		s.clock -= zone
	}
	if s.epoch.year < 0 && (s.calendar == standard || s.calendar == julian) {
		s.epoch.year++ // these go from 1 BC to AD 1
	}
	if s.epoch.year == 0 && s.calendar == standard && m[2] != "-1" {
		s.calendar = proleptic // the one real calendar that has a year 0
	}
	return s, s.calendar != "" && s.unit > 0 && s.epoch.month >= 1 && s.epoch.month <= 12 && s.epoch.day <= 31
}

// inRange reports whether value is near enough to the epoch to be counted.
func (s timeScale) inRange(value float64) bool {
	return math.Abs(value*s.unit) < maxYear/10*12*secondsPerMonth
}

// date returns the day and second that value stands for in the scale's calendar.
func (s timeScale) date(value float64) (d date, second int) {
	start, seconds := s.calendar.dayNumber(s.epoch), value*s.unit
	if s.unit == secondsPerMonth || s.unit == 12*secondsPerMonth {
		// Authors mean the calendar's months, not the twelfth of a year of UDUNITS.
		months := value * math.Round(s.unit/secondsPerMonth)
		month := 12*s.epoch.year + s.epoch.month - 1 + int(math.Floor(months))
		first := s.calendar.dayNumber(firstOfMonth(month))
		length := s.calendar.dayNumber(firstOfMonth(month+1)) - first
		start, seconds = first+min(s.epoch.day, length)-1, (months-math.Floor(months))*float64(length)*secondsPerDay
	}
	seconds = math.Round(seconds + s.clock)
	days := math.Floor(seconds / secondsPerDay)
	return s.calendar.date(start + int(days)), int(seconds - days*secondsPerDay)
}

// time returns value with the year, month and day that it has in its own
// calendar. A day that Go's calendar lacks, such as 30 February, becomes the
// last of its month.
func (s timeScale) time(value float64) time.Time {
	d, second := s.date(value)
	lastDay := time.Date(d.year, time.Month(d.month+1), 0, 0, 0, 0, 0, time.UTC).Day()
	return time.Date(d.year, time.Month(d.month), min(d.day, lastDay), 0, 0, second, 0, time.UTC)
}

// clockSeparator finds the "_" of WRF and the ":" of some HDF files between a date and a time.
var clockSeparator = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[_:]`)

// otherLayouts are for dates in attributes that are not ISO 8601.
var otherLayouts = []string{
	"20060102150405", "20060102150405Z", "200601021504", "20060102T1504Z", "2006-01-02T15Z", "2006-01-02T15", "2006/01/02 15:04:05",
	"2006-1-2 15:4:5", "15z2Jan2006", "15:04z2Jan2006", // GrADS
	"2-Jan-2006 15:04:05", "2-Jan-2006", "2 Jan 2006", "2 January 2006", "January 2, 2006", "Jan 2, 2006", time.ANSIC, "Mon Jan _2 15:04:05 UTC 2006",
}

// ParseDate reads a date as attributes spell it. Without a zone it is UTC.
func ParseDate(text string) (time.Time, bool) {
	text = clockSeparator.ReplaceAllString(strings.TrimSuffix(strings.TrimSpace(text), "UTC"), "${1}T")
	t, err := dates.Parse(text)
	for i := 0; err != nil && i < len(otherLayouts); i++ {
		t, err = time.Parse(otherLayouts[i], strings.TrimSpace(text))
	}
	return t.Round(time.Second), err == nil && isWritable(t.Round(time.Second))
}

// isWritable reports whether ISO 8601 has t's year in four digits.
func isWritable(t time.Time) bool { return t.Year() >= 1 && t.Year() <= 9999 }
