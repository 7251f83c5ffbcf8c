package pattern

import (
	"errors"
	"strings"
	"testing"
)

// The expected results are those of Python 3's re.match, re.search and re.sub.

func TestMatchesAsPythonDoes(t *testing.T) {
	for _, c := range []struct {
		source, text     string
		atStart, further bool
	}{
		{`Agg`, "SST-Agg", false, true},
		{`.*-Agg`, "SST-Agg2", true, true},
		{`a|b`, "xb", false, true},
		{`(?!.*old).*nc`, "old.nc", false, true},
		{`.*(?<!pro)files`, "profiles", false, false},
		{`(?i)sst`, "SST", true, true},
		{`(?i:s)st`, "SST", false, false},
		{`(?s)a.b`, "a\nb", true, true},
		{`(?m)^b`, "a\nb", false, true},
		{`(?u)é`, "é", true, true},
		{`(?x) a b # a comment`, "ab", true, true},
		{`a b#`, "a b#", true, true},
		{`a$`, "a\n", true, true},
		{`a\Z`, "a\n", false, false},
		{`\w+$`, "marée_1", true, true},
		{`[^\W\d]+$`, "marée", true, true},
		{`mar\b`, "marée", false, false},
		{`\d\s`, "٣\u00a0", true, true},
		{`a{,2}b`, "aaab", false, true},
		{`a{,}b`, "aaab", true, true},
		{`[{,2}]$`, "0", false, false},
		{`[]a]+$`, "a]", true, true},
		{`[a-c-[b]]`, "b]", true, true},
		{`a\_[\_]\-\<b>`, "a__-<b>", true, true},
		{`(?P<x>a)(b)(?P=x)\2`, "abab", true, true},
		{`100%s`, "100%s", true, true},
	} {
		check := func(compile func(string) (*Pattern, error), how string, want bool) {
			p, err := compile(c.source)
			if err != nil {
				t.Error(err)
			} else if got, err := p.Match(c.text); err != nil || got != want {
				t.Errorf("%s(%#q, %q) = %t, %v", how, c.source, c.text, got, err)
			}
		}
		check(CompilePrefix, "match", c.atStart)
		check(Compile, "search", c.further)
	}
}

func mustCompile(t *testing.T, source string) *Pattern {
	t.Helper()
	p, err := Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestReplace(t *testing.T) {
	p := mustCompile(t, `(?P<word>[a-zé]+)(\d)`)
	for replacement, want := range map[string]string{
		`\2\1`: "1é 2b", `\g<word>\g<2>0`: "é10 b20", `\g<0>!`: "é1! b2!", `\\1`: `\1 \1`, `\n`: "\n \n", `$_`: "$_ $_",
		// Python has no dollar forms.
		`$2_${word}`: "1_é 2_b", `$$5`: "$5 $5",
	} {
		if got, err := p.Replace("é1 b2", replacement); err != nil || got != want {
			t.Errorf("%#q gave %q, %v; want %q", replacement, got, err, want)
		}
	}
	for _, replacement := range []string{`\3`, `$5`, `\g<other>`} {
		if _, err := p.Replace("", replacement); err == nil || !strings.Contains(err.Error(), "no group "+replacement) {
			t.Errorf("%#q: got %v", replacement, err)
		}
	}
}

func TestCapture(t *testing.T) {
	for source, want := range map[string]string{`\d+`: "2024", `(?P<y>\d\d)(\d\d)`: "20", `(x)?sst`: "", `none`: ""} {
		if got, err := mustCompile(t, source).Capture("é_sst_2024_01"); err != nil || got != want {
			t.Errorf("%#q gave %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, source := range []string{`*.nc`, `(a`, `a)(b`, `[a`, `a\`, `(?P=none)`} {
		if _, err := CompilePrefix(source); err == nil || !strings.Contains(err.Error(), "bad pattern `"+source+"`") {
			t.Errorf("%#q: got %v", source, err)
		}
	}
}

func TestEndlessBacktrackingIsStopped(t *testing.T) {
	p := mustCompile(t, `^(a|aa)+$`)
	p.re.MatchTimeout = Timeout / 100
	_, err := p.Match(strings.Repeat("a", 200) + "!")
	if slow, ok := errors.AsType[*SlowError](err); !ok || slow.Pattern != p.String() {
		t.Errorf("got %v", err)
	}
}
