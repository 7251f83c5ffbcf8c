package urllist

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	urlHeading = "url"
	// maxHeaderLines is how far the line breaks within headings are followed.
	maxHeaderLines = 16
)

var startsWithURL = regexp.MustCompile(`^[\s"'<]*\w+://`)

type header struct {
	index     int // of its first line
	separator rune
	headings  []string
}

// findHeader looks above the first URL for a row with a url column and another.
func findHeader(lines []string) (h header, found bool) {
	for i, line := range lines {
		if startsWithURL.MatchString(line) {
			// Above lines without its separator, a header that starts with # was a comment.
			return h, found && strings.ContainsRune(line, h.separator)
		}
		if strings.TrimSpace(line) == "" {
			continue
		}
		if candidate := headerAt(lines, i); len(candidate.headings) > 1 {
			h, found = candidate, true
			if !strings.HasPrefix(line, "#") {
				break
			}
		} else if found && !strings.HasPrefix(line, "#") && strings.Contains(line, "://") {
			break
		}
	}
	return h, found
}

// headerAt splits a row by the separator that gives it a url column and the most columns.
func headerAt(lines []string, index int) (h header) {
	text := strings.Join(lines[index:min(index+maxHeaderLines, len(lines))], "\n")
	for _, separator := range ",;\t|" {
		cells, _ := newReader(text, separator).Read() // what cannot be read is no header
		for i := range cells {
			cells[i] = strings.ToLower(strings.Join(strings.Fields(cells[i]), " "))
		}
		if slices.Contains(cells, urlHeading) && len(cells) > len(h.headings) {
			h = header{index, separator, cells}
		}
	}
	return h
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return reader
}

func readTable(lines []string, h header) (*List, error) {
	column, width := slices.Index(h.headings, urlHeading), len(h.headings)
	if slices.Contains(h.headings[column+1:], urlHeading) {
		return nil, fmt.Errorf("line %d has two columns called url; rename one", h.index+1)
	}
	text := strings.Join(lines[h.index:], "\n")
	list, reader := &List{Headings: h.headings}, newReader(text, h.separator)
	for i, line := range lines[:h.index] {
		if slices.ContainsFunc(strings.Split(line, string(h.separator)), startsWithURL.MatchString) && !strings.HasPrefix(line, "#") {
			list.Rows = append(list.Rows, Row{Line: i + 1, AboveHeader: true})
		}
	}
	for {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if err == io.EOF {
			return list, nil
		} else if err != nil {
			return nil, err
		}
		source, endsEarly := text[start:reader.InputOffset()], len(cells) <= column
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		cells = append(cells, make([]string, max(width-len(cells), 0))...)
		line, _ := reader.FieldPos(0)
		row := Row{Line: h.index + line, URL: cells[column], Cells: cells[:width]}
		switch {
		case swallowsRows(source, h):
			row.Err = errors.New("a quote is not closed, so the next rows run into this one")
		case strings.Join(cells, "") == "", strings.EqualFold(row.URL, urlHeading):
			continue
		// "#1" in a first column is more likely a number than a comment.
		case strings.HasPrefix(cells[0], "# "), strings.HasPrefix(cells[0], "#") && !startsWithURL.MatchString(row.URL):
			continue
		case strings.Join(cells[width:], "") != "":
			row.Err = fmt.Errorf("the row has more cells than the header; put quotes around a cell that holds %q", h.separator)
		case endsEarly && strings.Contains(source, "://"):
			row.Err = fmt.Errorf("the row ends before the url column; close its quotes, and separate its cells with %q", h.separator)
		}
		list.Rows = append(list.Rows, row)
	}
}

// swallowsRows reports whether a row spans lines only because of a stray quote.
// Within one line such a quote is harmless, as in 12" buoy.
func swallowsRows(source string, h header) bool {
	if !strings.Contains(strings.Trim(source, "\n"), "\n") {
		return false
	}
	// Two stray quotes make one proper cell of the rows between them.
	wholeRows := 0
	for line := range strings.Lines(source) {
		if cells := strings.Split(line, string(h.separator)); len(cells) == len(h.headings) && startsWithURL.MatchString(cells[slices.Index(h.headings, urlHeading)]) {
			wholeRows++
		}
	}
	strict := newReader(source, h.separator)
	strict.LazyQuotes = false
	_, err := strict.Read()
	return err != nil || wholeRows > 1
}
