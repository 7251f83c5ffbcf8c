package rules

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/record/dates"
)

// legalDate returns a date as XML Schema spells it, no more precise than it was
// written and with a zone only if it had one. It reports false for text that is
// no date, or could be two.
func legalDate(text string) (legal string, ok bool) {
	if isLegalDate(text) {
		return text, true
	}
	text = strings.Join(strings.Fields(text), " ")
	day, clock := text, ""
	if at := timeOfDay.FindStringSubmatchIndex(text); at != nil {
		day, clock = text[:at[0]], text[at[2]:]
	}
	if day, ok = legalDay(day); !ok || clock == "" {
		return day, ok
	}
	if len(day) != len(time.DateOnly) {
		return "", false
	}
	t, err := dates.AsWritten(day + "T" + compactClock.ReplaceAllString(clock, "$1:$2:$3"))
	if err != nil {
		return "", false
	}
	if strings.ContainsAny(strings.ToUpper(clock), "ZUG+-") { // Z, UTC, GMT or an offset
		return t.Format(time.RFC3339Nano), true
	}
	return t.Format("2006-01-02T15:04:05.999999999"), true
}

var (
	timeOfDay    = regexp.MustCompile(`(?:[Tt]|,? )(\d\d?:\d|\d{6})`)
	compactClock = regexp.MustCompile(`^(\d\d)(\d\d)(\d\d)`)
	schemaDate   = regexp.MustCompile(`^(\d{4}(?:-\d\d(?:-\d\d)?)?)(T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?|24:00:00))?(?:Z|[+-]\d\d:\d\d)?$`)
)

func isLegalDate(text string) bool {
	parts := schemaDate.FindStringSubmatch(text)
	if parts == nil || parts[2] != "" && len(parts[1]) != len(time.DateOnly) {
		return false
	}
	_, err := time.Parse(time.DateOnly[:len(parts[1])], parts[1])
	return err == nil
}

func hasTimeOfDay(legal string) bool { return strings.Contains(legal, "T") }

// dayLayouts has the spellings of a day and of a month, by their legal layout.
// Those that put the day or the month first are both tried, and must agree.
var dayLayouts = map[string][]string{
	time.DateOnly: {"2006 1 2", "20060102", "2 1 2006", "1 2 2006", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006",
		"2006 Jan 2", "Mon 2 Jan 2006"},
	"2006-01": {"2006 1", "1 2006", "Jan 2006", "January 2006"},
}

func legalDay(text string) (legal string, ok bool) {
	text, isUTC := strings.CutSuffix(strings.TrimSuffix(text, " UTC"), "Z")
	text = strings.Join(strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" -/.,", c) }), " ")
	for target, layouts := range dayLayouts {
		for _, layout := range layouts {
			t, err := time.Parse(layout, text)
			if err != nil {
				continue
			}
			if legal != "" && legal != t.Format(target) {
				return "", false
			}
			legal = t.Format(target)
		}
	}
	if isUTC && len(legal) == len(time.DateOnly) {
		legal += "Z"
	}
	return legal, legal != ""
}

func pointForComma(number string) string { return strings.Replace(number, ",", ".", 1) }

// isNoValue reports whether a number is one that programs write for "none":
// not a number, infinite, or as large as their type allows.
func isNoValue(number string) bool {
	value, _ := strconv.ParseFloat(number, 64) // infinite if out of range, and 0 if malformed
	return math.IsNaN(value) || math.Abs(value) > 1e30
}

// isDecimal reports whether text is an xs:decimal: digits with a sign and a point at most.
func isDecimal(text string) bool {
	whole, fraction, _ := strings.Cut(withoutSign(text), ".")
	return len(whole)+len(fraction) > 0 && isDigits(whole) && isDigits(fraction)
}

func isInteger(text string) bool { return isDecimal(text) && !strings.Contains(text, ".") }

// isDouble reports whether text is an xs:double.
func isDouble(text string) bool {
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		return isDecimal(text[:at]) && isInteger(text[at+1:])
	}
	return isDecimal(text) || text == "INF" || text == "-INF" || text == "NaN"
}

func withoutSign(text string) string {
	if text != "" && (text[0] == '+' || text[0] == '-') {
		return text[1:]
	}
	return text
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
}

// thousands matches a number whose comma may as well group its digits.
var thousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2},\d{3}$`)

// plainNumber rewrites a number with a decimal point and no exponent.
func plainNumber(text string) (plain string, ok bool) {
	value, err := strconv.ParseFloat(pointForComma(text), 64)
	return strconv.FormatFloat(value, 'f', -1, 64), err == nil && !isNoValue(text) && !thousands.MatchString(text)
}
