package template

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/dates"
)

// data is the dot of a template. Its methods are the template's fields.
type data struct {
	record *downloader.Record
	url    *url.URL
}

func (d *data) location() *url.URL {
	if d.url == nil {
		var err error
		if d.url, err = url.Parse(strings.ReplaceAll(d.record.URL, "%00", "")); err != nil {
			d.url = new(url.URL)
		}
	}
	return d.url
}

func (d *data) URL() string  { return withoutNUL(d.record.URL) }
func (d *data) Host() string { return d.location().Hostname() }
func (d *data) Path() string { return strings.TrimPrefix(d.location().Path, "/") }

// Segments keeps an escaped slash inside its segment.
func (d *data) Segments() []string {
	segments := strings.Split(strings.TrimPrefix(d.location().EscapedPath(), "/"), "/")
	for i, segment := range segments {
		segments[i], _ = url.PathUnescape(segment) // EscapedPath is always valid
	}
	return segments
}

// Segment counts from 0, or from the end if i is negative.
func (d *data) Segment(i int) (string, error) {
	segments := d.Segments()
	if i < -len(segments) || i >= len(segments) {
		return "", fmt.Errorf("the URL's path has only %d segments", len(segments))
	}
	return segments[(i+len(segments))%len(segments)], nil
}

func (d *data) Query() map[string]string {
	first := map[string]string{}
	for name, values := range d.location().Query() {
		first[name] = values[0]
	}
	return first
}

func (d *data) ID() string          { return withoutNUL(d.record.ID) }
func (d *data) InternalID() string  { return withoutNUL(d.record.InternalID) }
func (d *data) Name() string        { return withoutNUL(d.record.Name) }
func (d *data) DefaultName() string { return withoutNUL(strings.TrimSuffix(d.record.FileName, ".xml")) }

func (d *data) Columns() map[string]string {
	cells := make(map[string]string, len(d.record.Columns))
	for heading, cell := range d.record.Columns {
		cells[withoutNUL(heading)] = withoutNUL(cell)
	}
	return cells
}

func (d *data) Column(heading string) (string, error) {
	cell, ok := d.Columns()[strings.ToLower(heading)]
	if !ok {
		return "", fmt.Errorf("the list has no column %q", heading)
	}
	return cell, nil
}

func (d *data) Modified() string {
	if d.record.Modified.IsZero() {
		return ""
	}
	return d.record.Modified.UTC().Format(time.RFC3339)
}

func (d *data) FileIdentifier() string { return d.record.FileIdentifier() }
func (d *data) Title() string          { return d.record.Title() }
func (d *data) DateStamp() string      { return d.record.DateStamp() }

// Date is the day of the dateStamp, or "".
func (d *data) Date() string {
	stamp, err := dates.AsWritten(d.DateStamp())
	if err != nil {
		return ""
	}
	return stamp.Format(time.DateOnly)
}

// XPath returns the first result, with its white space normalised.
func (d *data) XPath(expression string) (string, error) {
	values, err := d.record.Query(expression)
	if len(values) == 0 {
		return "", err
	}
	return strings.Join(strings.Fields(values[0]), " "), nil
}
