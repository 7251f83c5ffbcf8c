// Package iso checks ISO 19115 records, reads their main fields, and makes
// the edits that more than one part of harvest needs.
package iso

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"slices"

	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

// Record is a whole, well-formed UTF-8 document with an ISO root. It is not
// changed once made: edits return a new Record.
type Record struct {
	Bytes []byte
	Fields

	maxDepth int
	outline  *xmlscan.Outline
	volatile []xmlscan.Span // what ncISO changes on every request
}

// Fields is what one scan of a record tells.
type Fields struct {
	Root     xml.Name
	RootName string   // as written, with its prefix
	Spaces   []string // the namespaces that elements use

	Identifier   string
	AnchoredID   bool // the identifier is a gmx:Anchor, which some catalogs read as empty
	Parent       string
	DateStamp    string
	Title        string
	Abstract     string
	CitationDate string
	Keyword      string // the first one
	Boxes        []Box
	Periods      []Period

	HasContact        bool
	HasIdentification bool
	NcISO             bool // made by the THREDDS ISO service
	// LoadDate is the day on which ERDDAP last loaded the dataset, if it made the record.
	// It writes that as the dateStamp, and as the creation date of data that gives none.
	LoadDate string

	// What catalogs stumble over.
	IdentificationAfterComment bool // the first identificationInfo opens with a comment
	PolygonBeforeBox           bool
	Without                    Without
}

// Without counts the classes that lack a property.
type Without struct {
	Keyword       int // keyword groups
	ReferenceCode int // the first reference system
	CloudCover    int // MD_ImageDescription
	Platform      int // acquisition information
}

// Box is a geographic bounding box, as written.
type Box struct{ West, East, South, North string }

// Period is a time range, as written.
type Period struct {
	Begin, End string
	Instants   bool // it is written with gml:TimeInstant
}

// Parse checks data and reads its fields. UTF-8 data is kept, not copied; other
// encodings are converted. A maxDepth of zero means xmlscan.DefaultMaxDepth.
func Parse(data []byte, maxDepth int) (*Record, error) {
	data, err := xmlscan.ToUTF8(data)
	if err != nil {
		return nil, err
	}
	outline, err := xmlscan.Read(data, maxDepth)
	if outline != nil && !isRoot(outline.Root()) { // says more than a later fault
		return nil, reply.Unexpected(data, wanted)
	} else if err != nil {
		return nil, reply.Explain(data, wanted, err)
	}
	return newRecord(outline, maxDepth), nil
}

func newRecord(outline *xmlscan.Outline, maxDepth int) *Record {
	record := &Record{Bytes: outline.Data, Fields: Fields{Spaces: outline.Spaces}, maxDepth: maxDepth, outline: outline}
	record.read(outline.Root())
	return record
}

const wanted = "an ISO record"

// Replace parses data as a new record, with the same limits as r.
func (r *Record) Replace(data []byte) (*Record, error) { return Parse(data, r.maxDepth) }

// Element returns the root element alone, for placing in another document.
func (r *Record) Element() []byte {
	root := r.outline.Root().Span()
	return r.Bytes[root.From:root.To]
}

// Uses reports whether any element is in the namespace.
func (f *Fields) Uses(space string) bool { return slices.Contains(f.Spaces, space) }

// MovesDates reports whether the record's server changes its dates by itself.
func (f *Fields) MovesDates() bool { return f.NcISO || f.LoadDate != "" }

// Fingerprint hashes the record's content. With ignoreVolatile it leaves out the
// three fields that ncISO changes on every request, or ERDDAP's LoadDate.
func (r *Record) Fingerprint(ignoreVolatile bool) digest.Sum {
	switch {
	case !ignoreVolatile:
		return digest.Bytes(r.Bytes)
	case r.LoadDate != "" && !r.NcISO:
		return digest.Bytes(bytes.ReplaceAll(r.Bytes, []byte(">"+r.LoadDate+"<"), []byte("><")))
	}
	sums := make([]byte, 0, 8*len(digest.Sum{}))
	for _, part := range r.without(r.volatile) {
		sum := digest.Bytes(part)
		sums = append(sums, sum[:]...)
	}
	return digest.Bytes(sums)
}

// without returns the parts of the record between spans, which are in order.
func (r *Record) without(spans []xmlscan.Span) [][]byte {
	parts, from := make([][]byte, 0, len(spans)+1), 0
	for _, span := range spans {
		parts, from = append(parts, r.Bytes[from:span.From]), span.To
	}
	return append(parts, r.Bytes[from:])
}

func isRoot(e xmlscan.View) bool { return isMetadata(e) || isAggregate(e) || isUnmarkedProfile(e) }

// isMetadata reports whether e is a record's main element. National profiles
// name theirs freely and say what it stands for.
func isMetadata(e xmlscan.View) bool {
	switch UsualPrefix(e.Space()) {
	case "gmd", "gmi", "mdb", "mds", "mda", "mdt", "md1", "md2":
		return e.Is("MD_Metadata", "MI_Metadata")
	}
	isoType, _ := e.Attr("isoType")
	return profileType.MatchString(isoType)
}

var profileType = regexp.MustCompile(`^(\w+:)?M[DI]_Metadata(_Type)?$`)

// isUnmarkedProfile accepts a profile that keeps the root's name in its own
// namespace, without isoType, if it builds on gmd.
func isUnmarkedProfile(e xmlscan.View) bool {
	for attr := range e.Attrs {
		if string(attr.Raw) == GMD {
			return bytes.HasSuffix(e.Local(), []byte("MD_Metadata"))
		}
	}
	return false
}

// isAggregate reports whether e wraps records, as DS_Series does.
func isAggregate(e xmlscan.View) bool {
	prefix := UsualPrefix(e.Space())
	return (prefix == "gmd" || prefix == "mda") && bytes.HasPrefix(e.Local(), []byte("DS_"))
}
