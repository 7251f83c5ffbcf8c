package iso

import (
	"bytes"
	"cmp"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/xmlscan"
)

// Draft is a record under edit. Any number of edits share one tree, which is
// built as far as they look, and is written and checked when the record is asked for.
type Draft struct {
	original *Record
	tree     *xmlscan.Tree // nil until an edit asks for it

	// An edit clears these.
	record *Record
	fields *Fields
}

// Draft starts editing r, which itself stays as it is.
func (r *Record) Draft() *Draft { return &Draft{original: r, record: r, fields: &r.Fields} }

// Edit passes the record's tree to edit, which reports whether it changed it.
// Elements are closed until Children, First, Select, Find or Whole opens them.
func (d *Draft) Edit(edit func(doc *etree.Document) (changed bool, err error)) error {
	if err := d.original.outline.CheckEditable(); err != nil {
		return err
	}
	changed, err := edit(d.openTree().Document)
	if changed {
		d.record, d.fields = nil, nil
	}
	return err
}

// Fields returns the main fields as the edits so far have left them, without
// writing the record. Spaces may be those of the original.
func (d *Draft) Fields() *Fields {
	if d.fields == nil {
		edited := &Record{Bytes: d.original.Bytes, Fields: Fields{Spaces: d.original.Spaces}}
		if root := d.tree.Document.Root(); root != nil {
			edited.read(xmlscan.ViewOf(root))
		}
		d.fields = &edited.Fields
	}
	return d.fields
}

// View reads the root element as the edits so far have left it, and builds nothing.
func (d *Draft) View() xmlscan.View {
	if d.record == nil && d.tree.Document.Root() != nil {
		return xmlscan.ViewOf(d.tree.Document.Root())
	}
	return cmp.Or(d.record, d.original).outline.Root()
}

// Record returns the record with every edit in it. If they have left no
// well-formed ISO record, it returns the original and the fault.
func (d *Draft) Record() (*Record, error) {
	if d.record == nil {
		record, err := d.original.accept(d.tree.Write())
		if err != nil {
			return d.original, err
		}
		d.record, d.fields = record, &record.Fields
	}
	return d.record, nil
}

// accept makes a record of what a tree of r has written.
func (r *Record) accept(written *xmlscan.Outline, err error) (*Record, error) {
	if err != nil {
		return nil, err
	}
	// An edit may have renamed the root, or declared another encoding.
	if text, _ := xmlscan.ToUTF8(written.Data); !isRoot(written.Root()) || !bytes.Equal(text, written.Data) {
		return r.Replace(written.Data)
	}
	return newRecord(written, r.maxDepth), nil
}

// Tree returns a tree of r for reading, with its root closed.
func (r *Record) Tree() *etree.Document { return r.outline.Tree().Document }

// Respelt is Record with every tag, reference and line end as etree writes it.
// It builds the whole tree.
func (d *Draft) Respelt() (*Record, error) {
	if err := d.original.outline.CheckEditable(); err != nil {
		return nil, err
	}
	return d.original.accept(d.openTree().Respell())
}

func (d *Draft) openTree() *xmlscan.Tree {
	if d.tree == nil {
		d.tree = d.original.outline.Tree()
	}
	return d.tree
}

// edited returns r after one edit.
func (r *Record) edited(edit func(doc *etree.Document) (changed bool, err error)) (*Record, error) {
	draft := r.Draft()
	if err := draft.Edit(edit); err != nil {
		return nil, err
	}
	return draft.Record()
}

// Holder lets a public type carry a Draft that only this module can reach: the
// type embeds Holder under an unexported alias, and DraftOf accepts it.
type Holder struct{ held *Draft }

// Hold returns a Holder with a new draft of r.
func Hold(r *Record) Holder { return Holder{r.Draft()} }

func (h Holder) draft() *Draft { return h.held }

// DraftOf returns the draft of a value that embeds Holder.
func DraftOf(holder interface{ draft() *Draft }) *Draft { return holder.draft() }
