package dates

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	// timeOfDay matches from the clock to the end.
	timeOfDay = regexp.MustCompile(`(?i)(?:,?\s+(?:at\s+)?|T)(\d{1,2})(:\d\d(?::\d\d(?:\.\d+)?)?)(?:\s*([ap]m))?(.*)$`)
	ordinal   = regexp.MustCompile(`(?i)(\d)(?:st|nd|rd|th)\b`)
	datePart  = regexp.MustCompile(`\d+|[^\d\s\pZ,./-]+`)
)

// Typed is Parse for what a person has typed, who may name the month in English
// or end with the year. A date that has two readings is refused.
func Typed(text string) (time.Time, error) {
	t, notISO := Parse(text)
	if notISO == nil {
		return t, nil
	}
	date, clock := cutClock(text)
	var found []time.Time
	for _, day := range readings(date) {
		if t, err := Parse(day + clock); err == nil && !slices.ContainsFunc(found, t.Equal) {
			found = append(found, t)
		}
	}
	switch len(found) {
	case 0:
		return time.Time{}, notISO
	case 1:
		return found[0], nil
	}
	return time.Time{}, fmt.Errorf("%q is ambiguous: write the year first, as in %s or %s", text, found[0].Format(time.DateOnly), found[1].Format(time.DateOnly))
}

// cutClock returns the time of day as ISO 8601 spells it, if there is one.
func cutClock(text string) (date, clock string) {
	parts := timeOfDay.FindStringSubmatch(text)
	if parts == nil {
		return text, ""
	}
	hour, _ := strconv.Atoi(parts[1])
	if half := strings.ToLower(parts[3]); half == "pm" && hour < 12 {
		hour += 12
	} else if half == "am" && hour == 12 {
		hour = 0
	}
	return strings.TrimSuffix(text, parts[0]), fmt.Sprintf(" %02d%s%s", hour, parts[2], parts[4])
}

// readings returns what date might be in ISO 8601, for Parse to check. A year has
// four digits, as two could be any part.
func readings(date string) []string {
	var year, month string
	var numbers []string
	yearFirst := false
	for _, part := range datePart.FindAllString(ordinal.ReplaceAllString(date, "$1"), -1) {
		switch isNumber := '0' <= part[0] && part[0] <= '9'; {
		case isNumber && len(part) == 4 && year == "":
			year, yearFirst = part, numbers == nil
		case isNumber:
			numbers = append(numbers, fmt.Sprintf("%02s", part))
		case month == "" && monthNumber(part) != "":
			month = monthNumber(part)
		case !isWeekday(part):
			return nil
		}
	}
	if month != "" {
		numbers, yearFirst = slices.Insert(numbers, 0, month), true
	}
	switch {
	case year == "" || len(numbers) == 0 || len(numbers) > 2:
		return nil
	case yearFirst || len(numbers) == 1:
		return []string{year + "-" + strings.Join(numbers, "-")}
	}
	return []string{year + "-" + numbers[0] + "-" + numbers[1], year + "-" + numbers[1] + "-" + numbers[0]}
}

func monthNumber(word string) string {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return fmt.Sprintf("%02d", int(month))
		}
	}
	return ""
}

func isWeekday(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return false
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), strings.ToLower(word))
}
