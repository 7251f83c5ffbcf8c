// Package urllist reads lists of URLs as people type them and spreadsheets save them.
package urllist

import (
	"encoding/csv"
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
const MaxSize = 512 << 20

// Row is a line or table row that is meant to hold a URL.
type Row struct {
	Line int
	URL  string
	// Cells are those of a table's row, in the order of List.Headings.
	Cells []string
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
		return nil, errors.New("the list is larger than the limit of 512 MiB; split it")
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return !utf8.ValidString(line) || strings.Contains(line, "\x00") }); i >= 0 {
		return nil, fmt.Errorf("line %d is not UTF-8 text; save the list as CSV UTF-8", i+1)
	}
	for i, line := range lines {
		if separator, headings := asHeader(line); len(headings) > 1 {
			return readTable(lines[i+1:], i+2, separator, headings)
		}
		if startsWithURL.MatchString(line) {
			break
		}
	}
	return readLines(lines)
}

var (
	startsWithURL = regexp.MustCompile(`^[\s"'<]*\w+://`)
	separators    = []rune{',', ';', '\t', '|'}
)

// asHeader splits line by the separator that gives it a url column and the most columns.
func asHeader(line string) (separator rune, headings []string) {
	for _, candidate := range separators {
		cells, _ := newReader(line, candidate).Read() // what cannot be read is no header
		for i := range cells {
			cells[i] = strings.ToLower(strings.TrimSpace(cells[i]))
		}
		if slices.Contains(cells, "url") && len(cells) > len(headings) {
			separator, headings = candidate, cells
		}
	}
	return separator, headings
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return reader
}

func readTable(lines []string, firstLine int, separator rune, headings []string) (*List, error) {
	column := slices.Index(headings, "url")
	if slices.Contains(headings[column+1:], "url") {
		return nil, fmt.Errorf("line %d has two columns called url; rename one", firstLine-1)
	}
	list, reader := &List{Headings: headings}, newReader(strings.Join(lines, "\n"), separator)
	for {
		cells, err := reader.Read()
		if err == io.EOF {
			return list, nil
		} else if err != nil {
			return nil, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		cells = append(cells, make([]string, max(len(headings)-len(cells), 0))...)
		line, _ := reader.FieldPos(0)
		row := Row{Line: firstLine + line - 1, URL: cells[column], Cells: cells[:len(headings)]}
		switch {
		case strings.Join(cells, "") == "", strings.EqualFold(row.URL, "url"):
			continue
		// "#1" in a first column is more likely a number than a comment.
		case strings.HasPrefix(cells[0], "# "), strings.HasPrefix(cells[0], "#") && !startsWithURL.MatchString(row.URL):
			continue
		case slices.ContainsFunc(cells, swallowsRows.MatchString):
			row.Err = errors.New("a quote is not closed, so the next rows run into this one")
		case strings.Join(cells[len(headings):], "") != "":
			row.Err = fmt.Errorf("the row has more cells than the header; put quotes around a cell that holds %q", separator)
		}
		list.Rows = append(list.Rows, row)
	}
}

var (
	swallowsRows = regexp.MustCompile(`\n(.*[,;\t|])?https?://\S*?([,;\t|]|\.xml)`)
	comment      = regexp.MustCompile(`(^|\s)#.*`)
	// A URL may hold commas and even another URL, but not like this.
	severalCells = regexp.MustCompile(`\t|[\s,;|]"?https?://|\.xml"?[,;|]|"[,;|]`)
	bareAddress  = regexp.MustCompile(`://|^[\w.-]+\.\w+(:\d+)?/\S*$`)
)

func readLines(lines []string) (*List, error) {
	list := new(List)
	for i, line := range lines {
		if strings.Contains(line, "#") {
			line = comment.ReplaceAllString(line, "")
		}
		line = strings.Trim(strings.TrimSpace(strings.Trim(line, " \t,;")), `"<>`)
		switch {
		case line == "", len(list.Rows) == 0 && !bareAddress.MatchString(line): // a title or a heading
		case strings.ContainsAny(line, " \t,;|") && severalCells.MatchString(line):
			return nil, fmt.Errorf("line %d holds more than a URL; give one URL a line, or a header row with a column called url", i+1)
		default:
			list.Rows = append(list.Rows, Row{Line: i + 1, URL: line})
		}
	}
	return list, nil
}
