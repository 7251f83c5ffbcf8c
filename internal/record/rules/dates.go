package rules

import (
	"fmt"
	"regexp"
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
	for _, rewrite := range dateRewrites {
		text = rewrite.pattern.ReplaceAllString(text, rewrite.to)
	}
	parts := dayAndClock.FindStringSubmatch(text)
	if parts == nil {
		return legalDay(text)
	}
	day, hour, minute, second, fraction, zone := parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]
	if day, _ = legalDay(day); len(day) != len(time.DateOnly) {
		return "", false
	}
	t, err := dates.AsWritten(fmt.Sprintf("%sT%02s:%02s:%02s%s%s", day, hour, minute, second, fraction, zone))
	if err != nil {
		return "", false
	}
	if zone == "" {
		return t.Format("2006-01-02T15:04:05.999999999"), true
	}
	return t.Format(time.RFC3339Nano), true
}

// dateRewrites bring a date to the form that dayAndClock matches.
var dateRewrites = []struct {
	pattern *regexp.Regexp
	to      string
}{
	{regexp.MustCompile(`([\da-z,])T+|(\d)t`), "$1$2 "}, // ncISO writes T for every space
	{regexp.MustCompile(`\s+`), " "},
	{regexp.MustCompile(`(?i) ?(UTC|GMT|Z)\b`), "Z"},
	{regexp.MustCompile(`^(\d{8} \d\d)(\d\d)(\d\d)`), "$1:$2:$3"},
	{regexp.MustCompile(`^(\d{8} \d\d)(\d\d)`), "$1:$2"},
	{regexp.MustCompile(`^([\d-]{8,10} \d\d)(Z?)$`), "$1:00$2"},
	{regexp.MustCompile(`^(.*) (\d+:[\d:]+Z?) (\d{4})$`), "$1 $3 $2"}, // as date(1) writes it
}

var (
	dayAndClock = regexp.MustCompile(`^(.*) (\d\d?):(\d\d?)(?::(\d\d?)(\.\d+)?)? ?(Z|[+-][\d:]+)?$`)
	schemaDate  = regexp.MustCompile(`^(\d{4}(?:-\d\d(?:-\d\d)?)?)(T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?|24:00:00))?(?:Z|[+-]\d\d:\d\d)?$`)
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
		"2006 Jan 2", "Mon 2 Jan 2006", "Mon Jan 2 2006"},
	"2006-01": {"1 2006", "Jan 2006", "January 2006"}, // 2011/12 may be a winter, and 2011.5 July
}

func legalDay(text string) (legal string, ok bool) {
	text, isUTC := strings.CutSuffix(text, "Z")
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
