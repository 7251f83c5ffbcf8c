package cf

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/sample/corpus"
)

var allCalendars = []calendar{standard, proleptic, julian, noLeap, allLeap, days360}

func TestTimeScale(t *testing.T) {
	for _, c := range []struct {
		units, calendar string
		value           float64
		want            string // empty if the units mean nothing
	}{
		{"days since 1-1-1 00:00:0.0", "", 715511, "1960-01-01 00:00:00"},
		{"days since 1-1-1", "proleptic_gregorian", 715511, "1960-01-03 00:00:00"},
		{"days since 1582-10-04", "Gregorian", 1, "1582-10-15 00:00:00"},
		{"days since 1900-02-28", "julian", 2, "1900-03-01 00:00:00"},
		{"days since -4713-01-01 12:00", "standard", 2451545, "2000-01-01 12:00:00"},
		{"days since 2000-01-01", "365_day", 59, "2000-03-01 00:00:00"},
		{"days since 0000-01-01", "NO_LEAP", 365 * 1850, "1850-01-01 00:00:00"},
		{"days since 2001-01-01", "366_day", 60, "2001-03-01 00:00:00"},
		{"days since 2001-01-01", "360_day", 59.5, "2001-02-28 12:00:00"},
		{"hours since 1970-01-01 00:00:00", "360_day", -946800, "1860-06-01 00:00:00"},
		{"Hour since 2001-12-31T06:00:00Z", "", 18, "2002-01-01 00:00:00"},
		{"msec since 1970-01-01 00:00:00 GMT", "", 1500, "1970-01-01 00:00:02"},
		{"nanoseconds since 1970-01-01", "", 1.6e18, "2020-09-13 12:26:40"},
		{"seconds since 1992-10-8 15:15:42.5 -6:00", "", 0.5, "1992-10-08 21:15:43"},
		{"s since 2000-01-01T00:00:00+0530", "", 0, "1999-12-31 18:30:00"},
		{"days since 1900-01-01 00:00:00 0:00", "", 0, "1900-01-01 00:00:00"},
		{"days since 1900-01-01 06:30", "", 0, "1900-01-01 06:30:00"},
		{"days since 1900-01-01 06", "", 0, "1900-01-01 06:00:00"},
		{"days since 1900-01-01 -06:00", "", 0, "1900-01-01 06:00:00"},
		{"hours since 2016-11-08 12:00Z", "", 1, "2016-11-08 13:00:00"},
		{"minutes since 2005-08-27_00:00:00", "", 90, "2005-08-27 01:30:00"},
		{"days since 19500101T120000Z", "", 1, "1950-01-02 12:00:00"},
		{"Julian days since 1950/01/01 00:00:00 UTC", "", 1, "1950-01-02 00:00:00"},
		{"months since 1960-01-01", "", 15.5, "1961-04-16 00:00:00"},
		{"months since 1960-01", "360", -0.5, "1959-12-16 00:00:00"},
		{"years since 1850", "", 150, "2000-01-01 00:00:00"},
		{"days since 01-JAN-1950 06:00:00", "", 1, "1950-01-02 06:00:00"},
		{"days since 0.0", "", 1, ""},
		{"days since launch", "", 1, ""},
		{"days since 2000-13-01", "", 1, ""},
		{"days since 2000-01-01", "none", 1, ""},
		{"metres since 2000-01-01", "", 1, ""},
	} {
		var got string
		if scale, ok := parseTimeScale(c.units, c.calendar); ok {
			got = scale.time(c.value).Format(time.DateTime)
		}
		if got != c.want {
			t.Errorf("%v %s (%s) is %q, want %q", c.value, c.units, c.calendar, got, c.want)
		}
	}
}

func TestDayNumbersRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range allCalendars {
		for i := range 3000 {
			number := random.IntN(6_000_000) - 2_000_000
			if i < 40 {
				number = firstGregorianDay - 20 + i
			}
			d := c.date(number)
			if got := c.dayNumber(d); got != number || d.day < 1 || d.day > 31 {
				t.Fatalf("%s: day %d is %v, which is day %d", c, number, d, got)
			}
			year, month, day := time.Date(1582, 10, 15+number-firstGregorianDay, 0, 0, 0, 0, time.UTC).Date()
			if want := (date{year, int(month), day}); c == proleptic && d != want {
				t.Fatalf("day %d is %v, want %v", number, d, want)
			}
		}
	}
}

func TestCalendarsAgreeWithCftime(t *testing.T) {
	type question struct {
		Units, Calendar string
		Value           float64
	}
	random := rand.New(rand.NewPCG(2, 2))
	var questions []question
	for i := range 6000 {
		unit := []string{"seconds", "minutes", "hours", "days"}[random.IntN(4)]
		year := []int{1, 1500, 1583, 1850, 1970, 1 + random.IntN(1500)}[random.IntN(6)]
		days := random.IntN(900_000) - (year-1)*300 // never before year 1
		questions = append(questions, question{
			fmt.Sprintf("%s since %d-%d-%d %02d:%02d:00", unit, year, 1+random.IntN(12), 1+random.IntN(28), random.IntN(24), random.IntN(60)),
			string(allCalendars[i%len(allCalendars)]),
			float64(days*8+random.IntN(8)) / 8 * secondsPerDay / unitIn(timeUnits, unit),
		})
	}
	answers := corpus.Python[[][4]int](t, "cftime", `
import cftime, json, sys
dates = (cftime.num2date(q["Value"], q["Units"], q["Calendar"]) for q in json.load(sys.stdin))
print(json.dumps([[d.year, d.month, d.day, d.hour*3600 + d.minute*60 + d.second] for d in dates]))`, questions)
	for i, q := range questions {
		scale, _ := parseTimeScale(q.Units, q.Calendar)
		if d, second := scale.date(q.Value); [4]int{d.year, d.month, d.day, second} != answers[i] {
			t.Errorf("%v is %v and %d s, and for cftime %v", q, d, second, answers[i])
		}
	}
}

func TestParseDate(t *testing.T) {
	for text, want := range map[string]string{
		"20160409T062000Z": "2016-04-09 06:20:00", "2013-08-24 17:02 UTC": "2013-08-24 17:02:00",
		"2018-01-03T12:00:00.000000Z": "2018-01-03 12:00:00", "2005-08-27_03:00:00": "2005-08-27 03:00:00",
		"2008-04-07:10:59:24.7": "2008-04-07 10:59:25", "00z15jan1871": "1871-01-15 00:00:00",
		"2020-01-01T01:00:00+01:00": "2020-01-01 00:00:00", "19970729200300": "1997-07-29 20:03:00",
		"": "", "unknown": "", "0000-01-01": "", "03/04/2020": "",
	} {
		var got string
		if parsed, ok := ParseDate(text); ok {
			got = parsed.Format(time.DateTime)
		}
		if got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func FuzzTimeScale(f *testing.F) {
	f.Add("days since 1-1-1 00:00:0.0 -6:00", "standard", 1e5)
	f.Add("months since 1960-01-31", "360_day", -7.5)
	f.Fuzz(func(t *testing.T, units, calendar string, value float64) {
		scale, ok := parseTimeScale(units, calendar)
		if !ok || !scale.inRange(value) {
			return
		}
		if d, second := scale.date(value); d.month < 1 || d.month > 12 || d.day < 1 || d.day > 31 || second < 0 || second >= secondsPerDay {
			t.Errorf("got %v and %d s", d, second)
		}
	})
}
