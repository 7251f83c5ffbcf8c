// Package modifiers has ready-made steps that change, inspect or drop a record.
//
// XPaths are XPath 1.0 with the usual ISO prefixes (gmd, gco, gmi, gml, srv, mdb
// and so on) bound, whatever prefixes the record uses. Templates are those of
// package namers. Whatever an edit does not change keeps its bytes.
package modifiers

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/template"
)

// The modifiers that take no argument.
var (
	// ToISO19115_2 turns gmd:MD_Metadata into gmi:MI_Metadata and leaves other
	// roots alone. It also removes geonet:info and moves GML 3.1 elements to
	// 3.2, as the gmi schemas accept neither.
	ToISO19115_2 = rewrap("gmi:MI_Metadata").Named("iso19115-2")
	// ToISO19139 turns gmi:MI_Metadata into gmd:MD_Metadata and leaves other
	// roots alone. The report notes the gmi elements that it had to remove.
	ToISO19139 = rewrap("gmd:MD_Metadata").Named("iso19139")

	// Stamp sets the dateStamp to the time at which the record last really
	// changed. That happens as the file is written, after every other step.
	Stamp = downloader.Modifier(stamp).Named("stamp")
	// Unique keeps one record in the folder per identifier, the same one on
	// every run, and drops the others. Records without an identifier pass.
	Unique = downloader.Modifier(unique).Named("unique")
)

func rewrap(root string) downloader.Modifier {
	return func(r *downloader.Record) error {
		removed, err := r.Rewrap(root)
		for _, element := range removed {
			r.Note("removed " + element)
		}
		return err
	}
}

func stamp(r *downloader.Record) error {
	r.StampWhenChanged()
	return nil
}

func unique(r *downloader.Record) error {
	r.KeepOnePer(r.FileIdentifier())
	return nil
}

// Tables are what a template's lookup function reads, by table name and key.
type Tables = map[string]map[string]string

// Identifier sets the record's identifier to the result of a template.
func Identifier(text string, tables Tables) (downloader.Modifier, error) {
	t, err := template.Value(text, tables)
	if err != nil {
		return nil, err
	}
	return downloader.Modifier(func(r *downloader.Record) error {
		identifier, err := t.Execute(r)
		if identifier = strings.TrimSpace(identifier); err != nil {
			return err
		} else if identifier == "" {
			return errors.New("the template gave an empty identifier")
		}
		return iso.DraftOf(r).Edit(func(doc *etree.Document) (bool, error) { return iso.SetIdentifier(doc, identifier) })
	}).Named("identifier="+text, t.Inputs), nil
}

// Show writes one line with the record's main fields to w, for debugging. It is
// not named, so every record is fetched and shown on every run.
func Show(w io.Writer) downloader.Modifier {
	var writing sync.Mutex
	return func(r *downloader.Record) error {
		root := r.Root()
		line := fmt.Sprintf("%q root=%s identifier=%q title=%q dateStamp=%q bytes=%d\n", r.URL,
			strings.TrimPrefix(iso.UsualPrefix(root.Space)+":"+root.Local, ":"), r.FileIdentifier(), r.Title(), r.DateStamp(), len(r.Bytes()))
		writing.Lock()
		defer writing.Unlock()
		_, err := io.WriteString(w, line)
		return err
	}
}
