package downloader

import (
	"context"
	"encoding/xml"
	"fmt"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/xpath"
)

// Record is a checked ISO record on its way to a file, with what the listing
// knew of it. It is always UTF-8, and keeps its bytes until it is edited.
type Record struct {
	collectors.Ref
	draftHolder

	ctx     context.Context
	content *iso.Record // as of the last call of checked
	broken  error       // an edit gave something that is no ISO record

	step       int // the modifier now running
	notes      []note
	stamp      bool
	unique     string
	uniqueStep int
	asked      *label // set only on the record that identifies a named function
}

// draftHolder gives the ready-made modifiers the draft, with no exported name.
type draftHolder = iso.Holder

type note struct {
	step int
	text string
}

// NewRecord checks data and returns it as a Record, for trying a [Namer] or
// [Modifier] outside a harvest.
func NewRecord(ref collectors.Ref, data []byte) (*Record, error) {
	content, err := iso.Parse(data, 0)
	if err != nil {
		return nil, err
	}
	return newRecord(context.Background(), ref, content), nil
}

func newRecord(ctx context.Context, ref collectors.Ref, content *iso.Record) *Record {
	return &Record{Ref: ref, draftHolder: iso.Hold(content), ctx: ctx, content: content}
}

// Context is cancelled when the run is.
func (r *Record) Context() context.Context { return r.ctx }

// checked returns the content with every edit in it. Writing and checking the
// tree waits until now, so that a chain of edits pays for it once.
func (r *Record) checked() *iso.Record {
	var err error
	if r.content, err = iso.DraftOf(r).Record(); err != nil {
		r.broken = fmt.Errorf("an edit spoilt the record: %w", err)
	}
	return r.content
}

// Bytes returns the record's XML. The caller must not change it.
func (r *Record) Bytes() []byte { return r.checked().Bytes }

// Root returns the name of the root element.
func (r *Record) Root() xml.Name { return iso.DraftOf(r).Fields().Root }

// FileIdentifier returns the record's own identifier, or "".
func (r *Record) FileIdentifier() string { return iso.DraftOf(r).Fields().Identifier }

// Title returns the title of the resource, or "".
func (r *Record) Title() string { return iso.DraftOf(r).Fields().Title }

// DateStamp returns the date of the metadata as written, or "".
func (r *Record) DateStamp() string { return iso.DraftOf(r).Fields().DateStamp }

// SetBytes replaces the record by data, which is checked as a download is.
func (r *Record) SetBytes(data []byte) error {
	content, err := r.content.Replace(data)
	if err == nil {
		r.content, r.draftHolder = content, iso.Hold(content)
	}
	return err
}

// Edit passes the record's tree to edit, which reports whether it changed it.
// Whatever edit leaves alone keeps its bytes. An edit that leaves no
// well-formed ISO record fails the record.
func (r *Record) Edit(edit func(doc *etree.Document) (changed bool, err error)) error {
	return iso.DraftOf(r).Edit(func(doc *etree.Document) (bool, error) {
		iso.Whole(&doc.Element)
		return edit(doc)
	})
}

// Query evaluates an XPath 1.0 expression, in which the usual ISO prefixes are
// bound, and returns the text of each node or the one plain value.
func (r *Record) Query(expression string) (values []string, err error) {
	expr, err := xpath.Cached(expression)
	if err != nil {
		return nil, err
	}
	err = iso.DraftOf(r).Edit(func(doc *etree.Document) (bool, error) {
		values = expr.Evaluate(doc).Strings()
		return false, nil
	})
	return values, err
}

// Rewrap gives the record the root "gmi:MI_Metadata" or "gmd:MD_Metadata" if it
// has the other, and names the elements that the new root has no place for.
func (r *Record) Rewrap(root string) (removed []string, err error) {
	switch draft := iso.DraftOf(r); root {
	case "gmi:MI_Metadata":
		return nil, draft.ToGMI()
	case "gmd:MD_Metadata":
		return draft.ToGMD()
	}
	return nil, fmt.Errorf("cannot rewrap a record as %s", root)
}

// Note adds a remark to the run's report, where equal remarks are counted.
func (r *Record) Note(text string) { r.notes = append(r.notes, note{r.step, text}) }

// StampWhenChanged asks for the dateStamp to be the time at which the record
// last changed. Only the finished record shows that, so it is set on writing.
func (r *Record) StampWhenChanged() { r.stamp = true }

// KeepOnePer asks for only one record in the folder to be kept for this value:
// that of the earliest source, and there the one that has it already, or else the
// same one whatever the order of replies. The others are dropped. An empty value
// asks for nothing.
func (r *Record) KeepOnePer(value string) { r.unique, r.uniqueStep = value, r.step }
