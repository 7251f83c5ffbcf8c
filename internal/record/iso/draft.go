package iso

import "github.com/beevik/etree"

// Draft is a record under edit. Any number of edits share one tree, which is
// written and checked once, when the record is asked for.
type Draft struct {
	record *Record
	doc    *etree.Document // nil until an edit asks for it
	edited bool            // doc is ahead of record
}

// Draft starts editing r, which itself stays as it is.
func (r *Record) Draft() *Draft { return &Draft{record: r} }

// Edit passes the record's tree to edit, which reports whether it changed it.
// Elements are closed until Children, First, Select, Find or Whole opens them.
func (d *Draft) Edit(edit func(doc *etree.Document) (changed bool, err error)) (err error) {
	if d.doc == nil {
		if d.doc, err = d.record.Document(); err != nil {
			return err
		}
	}
	changed, err := edit(d.doc)
	d.edited = d.edited || changed
	return err
}

// Fields returns the main fields as the edits so far have left them.
func (d *Draft) Fields() *Fields {
	_, _ = d.Record() // a spoilt record keeps its fields, and fails when it is asked for
	return &d.record.Fields
}

// Record returns the record with every edit in it. If they have left no
// well-formed ISO record, it returns the last one that was, and the fault.
func (d *Draft) Record() (*Record, error) {
	if d.edited {
		record, err := d.record.FromDocument(d.doc)
		if err != nil {
			return d.record, err
		}
		d.record, d.edited = record, false
	}
	return d.record, nil
}

// Holder lets a public type carry a Draft that only this module can reach: the
// type embeds Holder under an unexported alias, and DraftOf accepts it.
type Holder struct{ held *Draft }

// Hold returns a Holder with a new draft of r.
func Hold(r *Record) Holder { return Holder{r.Draft()} }

func (h Holder) draft() *Draft { return h.held }

// DraftOf returns the draft of a value that embeds Holder.
func DraftOf(holder interface{ draft() *Draft }) *Draft { return holder.draft() }
