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

	ctx     context.Context
	content *iso.Record
	tree    *etree.Document // built when first asked for
	edited  bool            // tree is ahead of content
	broken  error           // an edit gave something that is no ISO record

	step       int // the modifier now running
	notes      []note
	stamp      bool
	unique     string
	uniqueStep int
	asked      *label // set only on the record that identifies a named function
}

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
	return &Record{Ref: ref, ctx: context.Background(), content: content}, nil
}

// Context is cancelled when the run is.
func (r *Record) Context() context.Context { return r.ctx }

// checked returns the content with every edit in it. Writing and checking the
// tree waits until now, so that a chain of edits pays for it once.
func (r *Record) checked() *iso.Record {
	if r.edited {
		r.edited = false
		if content, err := r.content.FromDocument(r.tree); err != nil {
			r.broken = fmt.Errorf("an edit spoilt the record: %w", err)
		} else {
			r.content = content
		}
	}
	return r.content
}

// Bytes returns the record's XML. The caller must not change it.
func (r *Record) Bytes() []byte { return r.checked().Bytes }

// Root returns the name of the root element.
func (r *Record) Root() xml.Name { return r.checked().Root }

// FileIdentifier returns the record's own identifier, or "".
func (r *Record) FileIdentifier() string { return r.checked().Identifier }

// Title returns the title of the resource, or "".
func (r *Record) Title() string { return r.checked().Title }

// DateStamp returns the date of the metadata as written, or "".
func (r *Record) DateStamp() string { return r.checked().DateStamp }

// SetBytes replaces the record by data, which is checked as a download is.
func (r *Record) SetBytes(data []byte) error {
	content, err := r.content.Replace(data)
	if err == nil {
		r.replace(content)
	}
	return err
}

func (r *Record) replace(content *iso.Record) {
	if content != r.content {
		r.content, r.tree, r.edited = content, nil, false
	}
}

// Edit passes the record's tree to edit, which reports whether it changed it.
// Whatever edit leaves alone stays equal under C14N. An edit that leaves no
// well-formed ISO record fails the record.
func (r *Record) Edit(edit func(doc *etree.Document) (changed bool, err error)) (err error) {
	if r.tree == nil {
		if r.tree, err = r.content.Document(); err != nil {
			return err
		}
	}
	changed, err := edit(r.tree)
	r.edited = r.edited || changed
	return err
}

// Query evaluates an XPath 1.0 expression, in which the usual ISO prefixes are
// bound, and returns the text of each node or the one plain value.
func (r *Record) Query(expression string) (values []string, err error) {
	expr, err := xpath.Cached(expression)
	if err != nil {
		return nil, err
	}
	err = r.Edit(func(doc *etree.Document) (bool, error) {
		values = expr.Evaluate(doc).Strings()
		return false, nil
	})
	return values, err
}

// Rewrap gives the record the root "gmi:MI_Metadata" or "gmd:MD_Metadata" if it
// has the other, and names the elements that the new root has no place for.
// Unlike Edit it builds no tree when only the root's tags change.
func (r *Record) Rewrap(root string) (removed []string, err error) {
	var content *iso.Record
	switch root {
	case "gmi:MI_Metadata":
		content, err = r.checked().ToGMI()
	case "gmd:MD_Metadata":
		content, removed, err = r.checked().ToGMD()
	default:
		err = fmt.Errorf("cannot rewrap a record as %s", root)
	}
	if err == nil {
		r.replace(content)
	}
	return removed, err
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
