package sample

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/beevik/etree"
)

// Entry is a record in a [GeoNetwork] or a [Pycsw]. Only UUID is required.
type Entry struct {
	UUID   string // any string; also the fileIdentifier
	ID     int    // the database's number, assigned by Put
	Schema Schema // the default is ISO19139
	Title  string
	Parent string // the parentIdentifier
	Box    Box

	Changed  time.Time // in the database
	Stamp    time.Time // the dateStamp in the record, if it is not Changed
	Revision int       // changes the record and leaves the listing alone

	// Poison makes the record fail in every CSW reply that would hold it.
	Poison bool

	// These have a meaning in GeoNetwork only. A Draft is a working copy, stored
	// beside any approved entry with the same UUID.
	Private, Template, Draft bool
	Portal                   string // that shows the entry, besides srv
	Language                 string // that it is indexed in; the default is eng

	// XML, if set, is served in place of a generated record.
	XML []byte
}

// Entries returns n public ISO 19139 entries that changed an hour apart. As in
// a real catalog, their UUIDs are in no order.
func Entries(n int) []Entry {
	entries := make([]Entry, n)
	for i := range entries {
		entries[i] = Entry{UUID: uuidOf(strconv.Itoa(i)), Changed: epoch.Add(time.Duration(i) * time.Hour)}.withDefaults()
	}
	return entries
}

func uuidOf(seed string) string {
	h := sha256.Sum256([]byte(seed))
	h[6], h[8] = h[6]&0x0f|0x40, h[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", h[:4], h[4:6], h[6:8], h[8:10], h[10:16])
}

func (e Entry) withDefaults() Entry {
	story := storyOf(e.UUID)
	e.Schema, e.Title, e.Box = cmp.Or(e.Schema, ISO19139), cmp.Or(e.Title, story.title()), cmp.Or(e.Box, story.region.box)
	e.Changed = cmp.Or(e.Changed, epoch)
	return e
}

// Record returns the entry's record in its own schema. An ISO record is grown
// to about size bytes; ungrown, it has about 5 KB.
func (e Entry) Record(size int) []byte {
	var buf bytes.Buffer
	e = e.withDefaults()
	e.write(&buf, form{schema: e.Schema, size: size})
	return buf.Bytes()
}

// write gives the record in the form f, which may convert or abridge it.
func (e *Entry) write(buf *bytes.Buffer, f form) {
	if e.XML != nil && f.schema == e.Schema && !f.brief {
		buf.Write(e.XML)
		return
	}
	f.parent = e.Parent != ""
	f.write(buf, &facts{
		story:      storyOf(e.UUID),
		identifier: e.UUID,
		parent:     e.Parent,
		title:      e.Title,
		stamp:      e.stamp().UTC().Format(time.RFC3339),
		box:        e.Box,
		revision:   e.Revision,
	})
}

func (e *Entry) changed() time.Time { return e.Changed }
func (e *Entry) stamp() time.Time   { return cmp.Or(e.Stamp, e.Changed) }
func (e *Entry) isRecord() bool     { return !e.Template && !e.Draft }

// key is the entry's _id in GeoNetwork's index.
func (e *Entry) key() string { return e.UUID + when(e.Draft, "-draft") }

// mentioning matches the entries whose text holds every word, in any case.
func mentioning(query string) predicate {
	words := strings.Fields(strings.ToLower(strings.NewReplacer("*", " ", "%", " ", `"`, " ", `\`, "").Replace(query)))
	return func(e *Entry) bool {
		content := string(e.XML)
		if e.XML == nil {
			content = storyOf(e.UUID).abstract(e.Revision)
		}
		content = strings.ToLower(e.UUID + " " + e.Title + " " + content)
		for _, word := range words {
			if !strings.Contains(content, word) {
				return false
			}
		}
		return true
	}
}

// parseXML returns the root of a request body.
func parseXML(data []byte) (*etree.Element, error) {
	doc := etree.NewDocument()
	if err := doc.ReadFromBytes(data); err != nil {
		return nil, err
	}
	if doc.Root() == nil {
		return nil, errors.New("the document is empty")
	}
	return doc.Root(), nil
}

func textAt(parent *etree.Element, path string) string {
	if element := parent.FindElement(path); element != nil {
		return strings.TrimSpace(element.Text())
	}
	return ""
}

// publishedEntry describes a record sent by a client. Schema is empty if the
// root is unknown, and UUID if the record has no plain identifier.
func publishedEntry(root *etree.Element, xml []byte) Entry {
	e := Entry{
		UUID:    cmp.Or(textAt(root, "fileIdentifier/CharacterString"), textAt(root, "metadataIdentifier/MD_Identifier/code/CharacterString")),
		Title:   textAt(root, "identificationInfo/*/citation/CI_Citation/title/CharacterString"),
		Parent:  textAt(root, "parentIdentifier/CharacterString"),
		Changed: time.Now(),
		XML:     xml,
	}
	switch root.NamespaceURI() + " " + root.Tag {
	case nsGMD + " MD_Metadata":
		e.Schema = ISO19139
	case nsGMI + " MI_Metadata":
		e.Schema = ISO19115_2
	case nsMDB + " MD_Metadata":
		e.Schema = ISO19115_3
	}
	return e
}
