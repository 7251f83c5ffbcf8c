package iso

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

// A property is a node in the table of fields to read.
//
// ISO elements alternate between properties (title) and classes (CI_Citation).
// Profiles and ISO 19115-3 rename the classes and keep the properties, so a
// field is found by the local names of its properties alone.
type property struct {
	children map[string]*property
	onClass  func(*reader)         // the class inside the property starts
	onValue  func(*reader, string) // the property ends; the value is its first text
}

type properties = map[string]*property

func first(field func(*reader) *string) *property {
	return &property{onValue: func(r *reader, value string) {
		if target := field(r); *target == "" && r.identifications <= 1 {
			*target = strings.Join(strings.Fields(value), " ")
		}
	}}
}

func value(set func(*reader, string)) *property { return &property{onValue: set} }

func within(children properties) *property { return &property{children: children} }

var (
	periodBegin = value(func(r *reader, v string) { r.period().Begin = v })
	periodEnd   = value(func(r *reader, v string) { r.period().End = v })

	instantBegin  = value(func(r *reader, v string) { r.period().Begin, r.period().Instants = v, true })
	instantEnd    = value(func(r *reader, v string) { r.period().End, r.period().Instants = v, true })
	keyword       = first(func(r *reader) *string { return &r.Keyword })
	expectedValue = value(func(r *reader, v string) {
		if v != "" {
			r.met()
		}
	})

	extent = within(properties{
		"geographicElement": {
			onClass: (*reader).startPlace,
			children: properties{
				"westBoundLongitude": value(func(r *reader, v string) { r.box().West = v }),
				"eastBoundLongitude": value(func(r *reader, v string) { r.box().East = v }),
				"southBoundLatitude": value(func(r *reader, v string) { r.box().South = v }),
				"northBoundLatitude": value(func(r *reader, v string) { r.box().North = v }),
			},
		},
		"temporalElement": within(properties{"extent": {
			onClass: (*reader).startTime,
			children: properties{
				"beginPosition": periodBegin, "begin": within(properties{"timePosition": instantBegin}),
				"endPosition": periodEnd, "end": within(properties{"timePosition": instantEnd}),
				"timePosition": value(func(r *reader, v string) { *r.period() = Period{Begin: v, End: v, Instants: true} }),
			},
		}}),
	})

	metadata = within(properties{
		"fileIdentifier": {
			onClass: func(r *reader) { r.AnchoredID = string(r.s.Local()) == "Anchor" },
			onValue: func(r *reader, v string) { r.Identifier = v },
		},
		"metadataIdentifier": within(properties{"code": value(func(r *reader, v string) { r.Identifier = v })}),
		"parentIdentifier":   value(func(r *reader, v string) { r.Parent = v }),
		"contact":            {onClass: func(r *reader) { r.HasContact = true }},
		"dateStamp": value(func(r *reader, v string) {
			r.DateStamp, r.volatile = v, append(r.volatile, r.valueSpan())
		}),
		"dateInfo": {
			onClass: func(r *reader) { r.date = "" },
			children: properties{
				"date":     value(func(r *reader, v string) { r.date = v }),
				"dateType": {onClass: (*reader).typedDate},
			},
		},
		"identificationInfo": {
			onClass: (*reader).startIdentification,
			children: properties{
				"citation": within(properties{
					"title": first(func(r *reader) *string { return &r.Title }),
					"date":  within(properties{"date": first(func(r *reader) *string { return &r.CitationDate })}),
				}),
				"abstract": first(func(r *reader) *string { return &r.Abstract }),
				"descriptiveKeywords": {
					onClass:  func(r *reader) { r.expect(&r.Without.Keyword, true) },
					children: properties{"keyword": value(func(r *reader, v string) { r.met(); keyword.onValue(r, v) })},
				},
				"extent": extent,
			},
		},
		"referenceSystemInfo": {
			onClass:  func(r *reader) { r.referenceSystems++; r.expect(&r.Without.ReferenceCode, r.referenceSystems == 1) },
			children: properties{"referenceSystemIdentifier": within(properties{"code": expectedValue})},
		},
		"contentInfo": {
			onClass:  func(r *reader) { r.expect(&r.Without.CloudCover, string(r.s.Local()) == "MD_ImageDescription") },
			children: properties{"cloudCoverPercentage": expectedValue},
		},
		"acquisitionInformation": {
			onClass:  func(r *reader) { r.expect(&r.Without.Platform, true) },
			children: properties{"platform": {onClass: (*reader).met}},
		},
		"metadataMaintenance": within(properties{"maintenanceNote": value((*reader).maintenanceNote)}),
	})
)

type reader struct {
	*Record
	s *xmlscan.Scanner

	base             int         // the depth of the metadata element; 0 until it is met
	path             []*property // the open elements from base down that are in the table
	valueFrom        int
	text             []byte
	textDone         bool
	infoFrom         int
	identifications  int
	referenceSystems int
	expected         *int // the count in Without that the open class is in, for now
	boxOpen          bool
	periodOpen       bool
	date             string // of the dateInfo being read
	revised          bool
}

func (record *Record) read() error {
	s := xmlscan.FromBytes(record.Bytes, record.maxDepth)
	defer s.Close()
	r := reader{Record: record, s: s, path: make([]*property, 0, 16)}
	for s.Scan() {
		switch s.Kind() {
		case xmlscan.Start:
			if s.Depth() == 1 && !r.startRoot() {
				return reply.Unexpected(record.Bytes, wanted)
			}
			r.startElement()
		case xmlscan.End:
			r.endElement()
		case xmlscan.Text, xmlscan.CData:
			if r.inValue() && !r.textDone {
				r.text = s.AppendText(r.text)
			}
		}
	}
	return s.Err()
}

func (r *reader) startRoot() bool {
	r.Root = xml.Name{Space: r.s.Space(), Local: string(r.s.Local())}
	r.RootName, r.start = string(r.s.Name()), r.s.Span()
	return isMetadata(r.s) || isAggregate(r.s) || isUnmarkedProfile(r.s)
}

// isUnmarkedProfile accepts a profile that keeps the root's name in its own
// namespace, without isoType, if it builds on gmd.
func isUnmarkedProfile(s *xmlscan.Scanner) bool {
	return bytes.HasSuffix(s.Local(), []byte("MD_Metadata")) &&
		slices.ContainsFunc(s.Attrs(), func(a xmlscan.Attr) bool { return string(a.Raw) == GMD })
}

func (r *reader) startElement() {
	s := r.s
	if space := s.Space(); !r.Uses(space) && len(r.Spaces) < maxSpaces {
		r.Spaces = append(r.Spaces, space)
	}
	if r.atGeoNetworkInfo() {
		r.infoFrom = s.Span().From
	}
	switch level := s.Depth() - r.base; {
	case r.base == 0:
		if s.Depth() == 1 && !isAggregate(s) || s.Depth() == 3 && isMetadata(s) {
			r.base, r.path = s.Depth(), append(r.path, metadata)
		}
	case level != len(r.path) || level == 0:
	case level%2 == 0:
		holder := r.path[level-1]
		r.path = append(r.path, holder)
		if holder.onClass != nil {
			holder.onClass(r)
		}
	default:
		if child := r.path[level-1].children[string(s.Local())]; child != nil {
			r.path = append(r.path, child)
			r.valueFrom, r.text, r.textDone = s.Span().From, r.text[:0], false
		}
	}
}

// maxSpaces keeps a record with endless namespaces from costing quadratic time.
const maxSpaces = 64

func (r *reader) endElement() {
	s := r.s
	if s.Depth() == 1 {
		r.end = s.Span()
	}
	if r.atGeoNetworkInfo() {
		r.info = append(r.info, xmlscan.Span{From: r.infoFrom, To: s.Span().To})
	}
	if r.inValue() && !r.textDone {
		r.text = bytes.TrimSpace(r.text)
		r.textDone = len(r.text) > 0
	}
	if level := s.Depth() - r.base; level >= 0 && level == len(r.path)-1 {
		if closed := r.path[level]; level%2 == 1 && closed.onValue != nil {
			closed.onValue(r, string(r.text))
		}
		r.path = r.path[:level]
	}
}

func (r *reader) atGeoNetworkInfo() bool {
	return r.s.Depth() == 2 && r.s.Space() == GeoNetwork && string(r.s.Local()) == "info"
}

func (r *reader) inValue() bool { return len(r.path) > 0 && r.path[len(r.path)-1].onValue != nil }

func (r *reader) valueSpan() xmlscan.Span { return xmlscan.Span{From: r.valueFrom, To: r.s.Span().To} }

// expect counts the class that has just started as lacking a property, until met is called.
func (r *reader) expect(without *int, needed bool) {
	if r.expected = nil; needed {
		r.expected = without
		*without++
	}
}

func (r *reader) met() {
	if r.expected != nil {
		*r.expected--
		r.expected = nil
	}
}

func (r *reader) startIdentification() {
	if r.identifications++; r.identifications == 1 {
		r.HasIdentification = true
		r.IdentificationAfterComment = bytes.Contains(r.Bytes[r.valueFrom:r.s.Span().From], []byte("<!--"))
	}
}

func (r *reader) startPlace() {
	r.boxOpen = false
	if len(r.Boxes) == 0 && string(r.s.Local()) == "EX_BoundingPolygon" {
		r.PolygonBeforeBox = true
	}
}

func (r *reader) box() *Box {
	if !r.boxOpen {
		r.Boxes, r.boxOpen = append(r.Boxes, Box{}), true
	}
	return &r.Boxes[len(r.Boxes)-1]
}

func (r *reader) period() *Period {
	if !r.periodOpen {
		r.Periods, r.periodOpen = append(r.Periods, Period{}), true
	}
	return &r.Periods[len(r.Periods)-1]
}

func (r *reader) startTime() {
	r.periodOpen = false
	for _, attr := range r.s.Attrs() {
		if string(attr.Local) == "id" && string(r.s.Local()) == "TimePeriod" {
			r.volatile = append(r.volatile, attr.Span)
		}
	}
}

// typedDate picks the date that stands for dateStamp in ISO 19115-3: the first
// revision date, or else the first date.
func (r *reader) typedDate() {
	revision := r.s.Attr("", "codeListValue") == "revision"
	if r.DateStamp == "" || revision && !r.revised {
		r.DateStamp, r.revised = r.date, revision
	}
}

var requestTime = regexp.MustCompile(`\(\d{4}-\d\d-\d\dT[^)<]*\)`)

func (r *reader) maintenanceNote(note string) {
	if !strings.Contains(note, "UnidataDD2MI") {
		return
	}
	r.NcISO = true
	span := r.valueSpan()
	if at := requestTime.FindIndex(r.Bytes[span.From:span.To]); at != nil {
		r.volatile = append(r.volatile, xmlscan.Span{From: span.From + at[0], To: span.From + at[1]})
	}
}
