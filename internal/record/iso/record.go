// Package iso checks ISO 19115 records, reads their main fields in the same
// pass, and makes the edits that more than one part of harvest needs.
package iso

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

// Record is a whole, well-formed UTF-8 document with an ISO root. It is not
// changed once made: edits return a new Record.
type Record struct {
	Bytes []byte
	Fields

	maxDepth   int
	start, end xmlscan.Span   // the root's tags
	volatile   []xmlscan.Span // what ncISO changes on every request
	info       []xmlscan.Span // geonet:info elements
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
	record := &Record{Bytes: data, maxDepth: maxDepth}
	if err := record.read(); err != nil {
		return nil, reply.Explain(data, wanted, err)
	}
	return record, nil
}

const wanted = "an ISO record"

// Replace parses data as a new record, with the same limits as r.
func (r *Record) Replace(data []byte) (*Record, error) { return Parse(data, r.maxDepth) }

// Document builds the record's tree.
func (r *Record) Document() (*etree.Document, error) { return xmlscan.Document(r.Bytes, r.maxDepth) }

// FromDocument writes and checks a tree that came from r.Document.
func (r *Record) FromDocument(doc *etree.Document) (*Record, error) {
	return r.Replace(xmlscan.Bytes(doc, len(r.Bytes)))
}

// Element returns the root element alone, for placing in another document.
func (r *Record) Element() []byte { return r.Bytes[r.start.From:r.end.To] }

// Uses reports whether any element is in the namespace.
func (f *Fields) Uses(space string) bool { return slices.Contains(f.Spaces, space) }

// Fingerprint hashes the record's content. With ignoreVolatile it leaves out
// the three fields that ncISO changes on every request.
func (r *Record) Fingerprint(ignoreVolatile bool) digest.Sum {
	if !ignoreVolatile {
		return digest.Bytes(r.Bytes)
	}
	sums := make([]byte, 0, 8*len(digest.Sum{}))
	for _, part := range r.without(r.volatile) {
		sum := digest.Bytes(part)
		sums = append(sums, sum[:]...)
	}
	return digest.Bytes(sums)
}

// WithoutGeoNetworkInfo removes GeoNetwork's bookkeeping element, which is not
// valid ISO, and leaves every other byte alone.
func (r *Record) WithoutGeoNetworkInfo() (*Record, error) {
	if len(r.info) == 0 {
		return r, nil
	}
	return r.Replace(bytes.Join(r.without(r.info), nil))
}

// without returns the parts of the record between spans, which are in order.
func (r *Record) without(spans []xmlscan.Span) [][]byte {
	parts, from := make([][]byte, 0, len(spans)+1), 0
	for _, span := range spans {
		parts, from = append(parts, r.Bytes[from:span.From]), span.To
	}
	return append(parts, r.Bytes[from:])
}

// isMetadata reports whether the element that has just started is a record's
// main element. National profiles name theirs freely and say what it stands for.
func isMetadata(s *xmlscan.Scanner) bool {
	switch local := string(s.Local()); UsualPrefix(s.Space()) {
	case "gmd", "gmi", "mdb", "mds", "mda", "mdt", "md1", "md2":
		return local == "MD_Metadata" || local == "MI_Metadata"
	}
	return slices.ContainsFunc(s.Attrs(), func(a xmlscan.Attr) bool {
		return string(a.Local) == "isoType" && profileType.MatchString(a.Value())
	})
}

var profileType = regexp.MustCompile(`^(\w+:)?M[DI]_Metadata(_Type)?$`)

// isAggregate reports whether the element wraps records, as DS_Series does.
func isAggregate(s *xmlscan.Scanner) bool {
	prefix := UsualPrefix(s.Space())
	return (prefix == "gmd" || prefix == "mda") && strings.HasPrefix(string(s.Local()), "DS_")
}
