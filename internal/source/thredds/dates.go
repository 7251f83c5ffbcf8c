package thredds

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/record/dates"
)

// present is the date of whatever is still being added to.
const present = "present"

// readDate returns the text of a date element, respelt if it names its own format.
func (p *parser) readDate() string {
	format := p.Attr("", "format")
	text := p.readText()
	if strings.EqualFold(text, present) {
		return present
	}
	if format != "" {
		if t, err := time.Parse(goLayout(format), text); err == nil {
			return t.Format(time.RFC3339Nano)
		}
	}
	return text
}

// javaField matches quoted text or a field in a pattern of Java's SimpleDateFormat.
var javaField = regexp.MustCompile(`'[^']*'|y+|M+|d+|D+|E+|H+|h+|m+|s+|S+|a+|z+|Z+|X+`)

// goFields has a field's layout by its number of letters. The last serves for more.
var goFields = map[byte][]string{
	'y': {"2006", "06", "2006"}, 'M': {"1", "01", "Jan", "January"}, 'd': {"2", "02"}, 'D': {"002"},
	'E': {"Mon", "Mon", "Mon", "Monday"}, 'H': {"15"}, 'h': {"3", "03"}, 'm': {"4", "04"}, 's': {"5", "05"},
	'S': {"999"}, 'a': {"PM"}, 'z': {"MST"}, 'Z': {"Z0700"}, 'X': {"Z07", "Z0700", "Z07:00"},
}

func goLayout(javaPattern string) string {
	return javaField.ReplaceAllStringFunc(javaPattern, func(field string) string {
		if layouts := goFields[field[0]]; layouts != nil {
			return layouts[min(len(field), len(layouts))-1]
		}
		return strings.Trim(field, "'")
	})
}

// parseDate reads ISO 8601 and the udunits form, "20 days since 1991-01-01".
func parseDate(text string) (time.Time, bool) {
	offset, since, isOffset := strings.Cut(text, " since ")
	if !isOffset {
		t, err := dates.Parse(text)
		return t, err == nil
	}
	span, ok := parseDuration(offset)
	epoch, err := dates.Parse(since)
	if !ok || err != nil {
		return time.Time{}, false
	}
	return span.addTo(epoch, 1), true
}

// duration is no time.Duration because that ends at 292 years, and models count
// their days from the year 1.
type duration struct{ months, seconds float64 }

var (
	durationUnits = map[string]duration{
		"second": {0, 1}, "sec": {0, 1}, "minute": {0, 60}, "min": {0, 60}, "hour": {0, 3600}, "hr": {0, 3600},
		"day": {0, 86400}, "week": {0, 7 * 86400}, "month": {1, 0}, "year": {12, 0},
	}
	isoDuration = regexp.MustCompile(`^P(?:(?P<year>[\d.]+)Y)?(?:(?P<month>[\d.]+)M)?(?:(?P<week>[\d.]+)W)?(?:(?P<day>[\d.]+)D)?` +
		`(?:T(?:(?P<hour>[\d.]+)H)?(?:(?P<minute>[\d.]+)M)?(?:(?P<second>[\d.]+)S)?)?$`)
)

// parseDuration reads "45 days" and "P1Y2M".
func parseDuration(text string) (d duration, ok bool) {
	add := func(number, unit string) bool {
		count, err := strconv.ParseFloat(number, 64)
		step, known := durationUnits[unit]
		d.months, d.seconds = d.months+count*step.months, d.seconds+count*step.seconds
		return err == nil && known && math.Abs(d.months) < 1e6 && math.Abs(d.seconds) < 1e13
	}
	if match := isoDuration.FindStringSubmatch(text); match != nil {
		for i, unit := range isoDuration.SubexpNames() {
			if i > 0 && match[i] != "" {
				ok = add(match[i], unit)
			}
		}
		return d, ok
	}
	number, unit, _ := strings.Cut(strings.ToLower(text), " ")
	ok = add(number, strings.TrimSuffix(strings.TrimSpace(unit), "s"))
	return d, ok
}

func (d duration) addTo(t time.Time, sign float64) time.Time {
	const secondsInMonth = 365.25 * 86400 / 12
	months, fraction := math.Modf(sign * d.months)
	return time.Unix(t.AddDate(0, int(months), 0).Unix()+int64(sign*d.seconds+fraction*secondsInMonth), 0).UTC()
}
