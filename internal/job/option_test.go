package job

import (
	"testing"
	"time"
)

func checkParser[V comparable](t *testing.T, parse func(string) (V, error), good map[string]V, bad ...string) {
	t.Helper()
	for text, want := range good {
		if got, err := parse(text); got != want || err != nil {
			t.Errorf("%q = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range append(bad, "") {
		if got, err := parse(text); err == nil {
			t.Errorf("%q = %v, want an error", text, got)
		}
	}
}

func TestParsers(t *testing.T) {
	checkParser(t, boolean, map[string]bool{"Yes": true, "1": true, "OFF": false}, "maybe")
	checkParser(t, between(1, 9), map[string]int{"1": 1, "09": 9}, "0", "10", "1.5")
	checkParser(t, perSecond, map[string]float64{"0": 0, "0.5": 0.5}, "-1", "NaN", "inf", "0,5")
	checkParser(t, size, map[string]int64{"64MiB": 64 << 20, "1.5 kB": 1500}, "0", "-1", "1,5MB", "9EiB")
	checkParser(t, timeout, map[string]time.Duration{"90": 90 * time.Second, "500ms": time.Second / 2}, "0", "0s")
	checkParser(t, ParseDuration, map[string]time.Duration{"0": 0, "1h30m": 90 * time.Minute, "1.5 Days": 36 * time.Hour, "1w": 168 * time.Hour},
		"7", "-1d", "1e9w", "1 month")
}
