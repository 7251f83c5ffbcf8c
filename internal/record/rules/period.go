package rules

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/record/dates"
	"github.com/harvest/harvest/internal/record/iso"
)

var (
	periodBackwards = Define("period-backwards", Error, "time range runs backwards",
		"Swap its begin and end. "+correctValue)
	periodUnreadable = Define("period-unreadable", Warning, "unreadable time range",
		`Use ISO 8601 dates, and for an open end an empty element with indeterminatePosition="now". `+correctValue)
)

// beyondCalendar matches the years before 1 and after 9999 that XML Schema
// allows and that records of past climates use.
var beyondCalendar = regexp.MustCompile(`^(-\d{4,}|\d{5,7})(-|$)`)

func (j *judge) checkPeriod(period iso.Period) {
	begin, hasBegin := j.readPosition("begin", period.Begin)
	end, hasEnd := j.readPosition("end", period.End)
	if !hasBegin || !hasEnd {
		return
	}
	backwards := end.Before(begin)
	if !hasTimeOfDay(period.Begin) || !hasTimeOfDay(period.End) {
		// A year, month or day covers every moment in it.
		first, last := calendarDigits(period.Begin), calendarDigits(period.End)
		shared := min(len(first), len(last))
		backwards = last[:shared] < first[:shared]
	}
	if backwards {
		j.add(periodBackwards, "from "+period.Begin+" to "+period.End)
	}
}

func (j *judge) readPosition(name, text string) (t time.Time, ok bool) {
	if text == "" {
		return time.Time{}, false
	}
	t, err := dates.Parse(text)
	if err != nil && !beyondCalendar.MatchString(text) {
		j.add(periodUnreadable, fmt.Sprintf("the %s is %.60q", name, text))
	}
	return t, err == nil
}

var timeOfDay = regexp.MustCompile(`[Tt ]\d`)

func hasTimeOfDay(position string) bool { return timeOfDay.MatchString(position) }

var calendarDate = regexp.MustCompile(`^(\d{4})(?:[-/]?(\d\d?))?(?:[-/]?(\d\d?))?`)

// calendarDigits returns the date of a position in its own time zone, as YYYY,
// YYYYMM or YYYYMMDD.
func calendarDigits(position string) string {
	var digits strings.Builder
	for i, part := range calendarDate.FindStringSubmatch(position) {
		if i == 0 {
			continue
		}
		if len(part) == 1 {
			digits.WriteByte('0')
		}
		digits.WriteString(part)
	}
	return digits.String()
}
