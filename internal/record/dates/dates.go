// Package dates reads the spellings of ISO 8601 that servers and users write.
package dates

import (
	"fmt"
	"strings"
	"time"
)

// Fractions of a second are accepted after any layout that has seconds.
var layouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", time.DateOnly,
	"2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04Z07:00", "2006-01-02T15:04",
	"2006-01-02Z07:00", "2006-01", "2006", "20060102", "20060102T150405Z0700", "20060102T150405",
	"2006-1-2", "2006/1/2",
}

// Parse reads a date that starts with its year. Without a zone it is UTC.
func Parse(text string) (time.Time, error) {
	t, err := AsWritten(text)
	return t.UTC(), err
}

// AsWritten is Parse without the move to UTC, which may change the day.
func AsWritten(text string) (time.Time, error) {
	tidy := strings.ToUpper(strings.TrimSpace(text))
	tidy = strings.TrimSuffix(strings.TrimSuffix(tidy, " UTC"), " GMT")
	tidy = strings.ReplaceAll(strings.Replace(tidy, " ", "T", 1), " ", "")
	for _, layout := range layouts {
		if t, err := time.Parse(layout, tidy); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date such as 2024-01-31 or 2024-01-31T12:00:00Z", text)
}
