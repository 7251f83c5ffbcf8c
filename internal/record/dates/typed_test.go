package dates

import (
	"strings"
	"testing"
	"time"
)

func TestTyped(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2020-01-31T00:00:00Z": {
			"2020-01-31", "31.01.2020", "31/1/2020", "1/31/2020", "31-01-2020", "31. 1. 2020", "2020.01.31", "31 January 2020", "31-JAN-2020",
			"31Jan2020", "Jan 31, 2020", "January 31st 2020", "Friday, 31 Jan. 2020", "2020-Jan-31", "1/31/2020 12:00 AM", "31\u00a0Jan\u00a02020",
		},
		"2020-02-01T00:00:00Z": {"Feb 2020", "02/2020", "1 Feb 2020", "2020.02.01"},
		"2020-03-03T00:00:00Z": {"03/03/2020"},
		"2020-09-30T13:05:00Z": {"30.09.2020 13:05", "Sept 30, 2020 at 1:05 pm", "Wed, 30 Sep 2020 13:05:00 GMT", "30 Sep 2020 15:05:00 +0200", "2020/9/30 13:05"},
	} {
		for _, text := range spellings {
			if got, err := Typed(text); err != nil || got.Format(time.RFC3339) != want {
				t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
			}
		}
	}
	for text, want := range map[string]string{
		"01/02/2024": "2024-01-02 or 2024-02-01", "1.2.2024": "ambiguous",
		"": "not a date", "31.01.20": "not a date", "31 Jan": "not a date", "30 Feb 2020": "not a date", "2020-31-01": "not a date",
		"31 Jan Feb 2020": "not a date", "Jan 31 2020 13:00 EST": "not a date", "43861": "not a date",
	} {
		if got, err := Typed(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v; want %q", text, got, err, want)
		}
	}
	if got, err := Parse("31.01.2020"); err == nil {
		t.Errorf("a server's date was guessed to be %v", got)
	}
}
