package fetch

import (
	"strings"
	"testing"
)

func TestParseURL(t *testing.T) {
	for text, want := range map[string]string{
		" HTTP://h/a b/é?q=a b\n": "http://h/a%20b/%C3%A9?q=a%20b",
		"https://h/a%20b/50%/c+d": "https://h/a%20b/50%25/c+d",
		"http://[::1]:80/a|b%2":   "http://[::1]:80/a%7Cb%252",
	} {
		if got := mustParse(t, text).String(); got != want {
			t.Errorf("ParseURL(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestParseURLRefusesWithoutRepeatingAPassword(t *testing.T) {
	for _, text := range []string{
		"", "h/catalog.xml", "file:///a.xml", "http:///a", "ftp://ann:s3cret@h/", "ann:s3cret@h/a",
		"http://ann:s3cret/x@h/", "http://ann:s3cret#x@h/", "http://s3cret@h:port/", "http:/ann:s3cret@h/",
	} {
		if _, err := ParseURL(text); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("ParseURL(%q): error = %v", text, err)
		}
	}
}
