// Package urllist reads lists of URLs as people type them and spreadsheets save them.
package urllist

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize limits a list, in bytes.
const MaxSize = 256 << 20

// Row is a line or table row that is meant to hold a URL.
type Row struct {
	Line int
	URL  string
	// Cells are those of a table's row, in the order of List.Headings.
	Cells []string
	// AboveHeader is set, in place of the other fields, for a line that was taken
	// for a table's title although it holds a URL.
	AboveHeader bool
	// Err says why the row cannot be trusted, if so.
	Err error
}

// List is a parsed list.
type List struct {
	Headings []string // in lower case; none for plain lines
	Rows     []Row
}

// Read reads plain lines with # comments, or a table with a url column.
func Read(r io.Reader) (*List, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder())), MaxSize+1))
	if err != nil {
		return nil, err
	} else if len(data) > MaxSize {
		return nil, errors.New("the list is larger than the limit of 256 MiB; split it")
	}
	count := func(mark string) int { return bytes.Count(data, []byte(mark)) }
	if max(count("\n"), count("\r")) > 5_000_000 || max(count(","), count(";"), count("\t"), count("|")) > 25_000_000 {
		return nil, errors.New("the list has more than the limit of 5 million lines or 25 million cells; split it")
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) || strings.Contains(line, "\x00") }); i >= 0 {
		return nil, fmt.Errorf("line %d is not UTF-8 text; save the list as CSV UTF-8", i+1)
	}
	if header, found := findHeader(lines); found {
		return readTable(lines, header)
	}
	return readLines(lines)
}

var (
	comment = regexp.MustCompile(`(^|\s)#.*`)
	// A URL may hold commas, a ;jsessionid= and even another URL, but not like this.
	severalCells = regexp.MustCompile(`\t|[\s,;|]["']?https?://|\.xml([,|]|;[^=]*$)|"[,;|]`)
	// Even a mistyped URL must not pass for a title, or its record would be pruned.
	meantAsURL = regexp.MustCompile(`(?i)://|^https?[:;/]|^[\w.-]+\.\w+(:\d+)?/|^\S+\.xml$`)
)

func readLines(lines []string) (*List, error) {
	list, pastTitle := new(List), false
	for i, line := range lines {
		switch line = bare(line); {
		case strings.EqualFold(line, urlHeading):
			pastTitle = true
		case line == "", !pastTitle && !meantAsURL.MatchString(line):
		case strings.ContainsAny(line, " \t,;|") && severalCells.MatchString(line):
			return nil, fmt.Errorf("line %d holds more than a URL; give one URL a line, or a header row with a column called url", i+1)
		default:
			list.Rows, pastTitle = append(list.Rows, Row{Line: i + 1, URL: line}), true
		}
	}
	return list, nil
}

// bare strips a line of its comment, empty cells and quotes.
func bare(line string) string {
	if strings.Contains(line, "#") {
		line = comment.ReplaceAllString(line, "")
	}
	line = strings.TrimSpace(strings.Trim(line, " \t,;"))
	if quoted, found := strings.CutPrefix(line, "'"); found { // a URL may end in an apostrophe of its own
		return strings.TrimSuffix(quoted, "'")
	}
	return strings.Trim(line, `"<>`)
}
