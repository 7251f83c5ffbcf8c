package urllist

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// describe gives each row as its line with its cells or URL, or with the start of its error.
func describe(list *List) string {
	var rows []string
	for _, row := range list.Rows {
		text := row.URL
		if row.Err != nil {
			text = row.Err.Error()[:strings.IndexAny(row.Err.Error(), ",;")]
		} else if row.Cells != nil {
			text = strings.Join(row.Cells, "|")
		}
		rows = append(rows, fmt.Sprintf("%d %s", row.Line, text))
	}
	return strings.Join(rows, " / ")
}

func TestRead(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"empty", "", ""},
		{"comments", "# a\nhttp://h/a # b\n\nhttp://h/b#c", "2 http://h/a / 4 http://h/b#c"},
		{"any line ending", "http://h/a\r\nhttp://h/b\rhttp://h/c\n", "1 http://h/a / 2 http://h/b / 3 http://h/c"},
		{"quotes", "\"http://h/a\",,\n'http://h/b',\n<http://h/c>\nhttp://h/d'", "1 http://h/a / 2 http://h/b / 3 http://h/c / 4 http://h/d'"},
		{"title", "HTTP links\nhttp://h/a\noops", "2 http://h/a / 3 oops"},
		{"single column", "Moorings\nURL\noops\nurl\nhttp://h/a", "3 oops / 5 http://h/a"},
		{"mistyped first URL", "http:/h/a\nhttp://h/b", "1 http:/h/a / 2 http://h/b"},
		{"first URL without scheme", "example.org/a b.xml", "1 example.org/a b.xml"},
		{"URL within a URL", "http://h/a?b=1,2&c=http://h/c.xml", "1 http://h/a?b=1,2&c=http://h/c.xml"},
		{"session ID", "http://h/a.xml;jsessionid=1", "1 http://h/a.xml;jsessionid=1"},
		{"comment like a header", "# by name, url, date\nhttp://h/a", "2 http://h/a"},

		{"commas", "id, URL\n\"a,b\", http://h/a", "2 a,b|http://h/a"},
		{"semicolons", "sep=;\nurl;depth\nhttp://h/a;1,5", "3 http://h/a|1,5"},
		{"tabs", "id\tnote\turl\na\t\thttp://h/a", "2 a||http://h/a"},
		{"title and empty rows", "From http://h,,\n\n,id,url\n,,\n,a,http://h/a", "5 |a|http://h/a"},
		{"repeated header", "id,url\na,http://h/a\nid,url", "2 a|http://h/a"},
		{"comment above the header", "# has url, id\n# url, id\nid,url\na,http://h/a", "4 a|http://h/a"},
		{"numbered rows", "#,url\n#1,http://h/a\n# 2,http://h/b\n#note", "2 #1|http://h/a"},
		{"wrapped heading", "\"Depth\n(m)\",url\n1,http://h/a", "3 1|http://h/a"},
		{"wrapped cell", "url,note\nhttp://h/a,\"see\nhttp://h/b.xml\"\nhttp://h/c", "2 http://h/a|see\nhttp://h/b.xml / 4 http://h/c|"},
		{"inches", "id,url\n\n12\" buoy,http://h/a\n", "3 12\" buoy|http://h/a"},
		{"no URL", "id,url\na,\nTotal", "2 a| / 3 Total|"},
		{"open quote", "id,url\n\"a,http://h/a\nb,http://h/b", "2 a quote is not closed"},
		{"open quote in a comment", "id,url\n# a,\"b\nb,http://h/b", "2 a quote is not closed"},
		{"long row", "url,id\nhttp://h/a,1,5", "2 the row has more cells than the header"},
		{"short row", "id,url\na;http://h/a", "2 the row ends before the url column"},
	} {
		t.Run(test.name, func(t *testing.T) {
			list, err := Read(strings.NewReader(test.text))
			if err != nil {
				t.Fatal(err)
			}
			if got := describe(list); got != test.want {
				t.Errorf("rows = %q, want %q", got, test.want)
			}
		})
	}
}

func TestReadRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"name,link\na,http://h/a":     "line 2 holds more than a URL",
		"http://h/a http://h/b":       "line 1 holds more than a URL",
		"http://h/a.xml;North":        "line 1 holds more than a URL",
		"\nurl,URL\nhttp://h/a,":      "line 2 has two columns called url",
		"id,url\nBah\xeda,http://h/a": "line 2 is not UTF-8",
		"PK\x03\x04\x00":              "line 1 is not UTF-8",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Read(%q) = %v, want %q", text, err, want)
		}
	}
	broken := errors.New("broken pipe")
	if _, err := Read(iotest.ErrReader(broken)); !errors.Is(err, broken) {
		t.Errorf("Read of a failing reader = %v, want %v", err, broken)
	}
}

func TestByteOrderMarks(t *testing.T) {
	for _, file := range []string{"plain.txt", "table.csv"} {
		data, err := os.ReadFile("../../../testdata/lists/" + file)
		if err != nil {
			t.Fatal(err)
		}
		want, err := Read(strings.NewReader(string(data)))
		if err != nil || !strings.Contains(describe(want), "ía") {
			t.Fatalf("%s: read %v, %v", file, want, err)
		}
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(string(data))
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(string(data))
		for name, text := range map[string]string{"UTF-8": "\uFEFF" + string(data), "UTF-16LE": little, "UTF-16BE": big} {
			got, err := Read(strings.NewReader(text))
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%s in %s: %v (-want +got):\n%s", file, name, err, diff)
			}
		}
	}
}
