package dates

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2024-01-01T00:00:00Z":   {"2024", "2024-01", " 2024-01-01\n", "2024-01-01Z", "20240101", "2024/1/1", "2024-1-1"},
		"2024-01-31T12:30:00Z":   {"2024-01-31T12:30", "2024-01-31t12:30:00z", "2024-01-31 12:30:00 UTC", "2024-01-31 13:30:00 +0100", "2024-01-31T07:30:00-05", "20240131T123000Z"},
		"2024-01-31T12:30:00.5Z": {"2024-01-31T12:30:00.5"},
	} {
		for _, text := range spellings {
			if got, err := Parse(text); err != nil || got.Format(time.RFC3339Nano) != want {
				t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
			}
		}
	}
	for _, text := range []string{"", "yesterday", "01/02/2024", "2024-02-30", "2024-01-31x"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestAsWrittenKeepsTheDay(t *testing.T) {
	if got, err := AsWritten("2024-01-01+02:00"); err != nil || got.Format(time.DateOnly) != "2024-01-01" {
		t.Errorf("got %v, %v", got, err)
	}
}
