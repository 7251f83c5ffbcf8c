package iso

import (
	"bytes"
	"encoding/xml"
	"regexp"
	"strings"

	"github.com/harvest/harvest/internal/record/xmlscan"
)

// A property is a node in the table of fields to read.
//
// ISO elements alternate between properties (title) and classes (CI_Citation).
// Profiles and ISO 19115-3 rename the classes and keep the properties, so a
// field is found by the local names of its properties alone.
type property struct {
	children map[string]*property
	onClass  func(*reader) // a class inside the property starts
	onValue  func(*reader) // the property ends
}

type properties = map[string]*property

func first(field func(*reader) *string) *property {
	return &property{onValue: func(r *reader) {
		if target := field(r); *target == "" && r.identifications <= 1 {
			*target = strings.Join(strings.Fields(r.value()), " ")
		}
	}}
}

func value(set func(*reader, string)) *property {
	return &property{onValue: func(r *reader) { set(r, r.value()) }}
}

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
			onClass: func(r *reader) { r.AnchoredID = r.class.Is("Anchor") },
			onValue: func(r *reader) { r.Identifier = r.value() },
		},
		"metadataIdentifier": within(properties{"code": value(func(r *reader, v string) { r.Identifier = v })}),
		"parentIdentifier":   value(func(r *reader, v string) { r.Parent = v }),
		"contact":            {onClass: func(r *reader) { r.HasContact = true }},
		"dateStamp": value(func(r *reader, v string) {
			r.DateStamp, r.volatile = v, append(r.volatile, r.property.Span())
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
					children: properties{"keyword": {onValue: func(r *reader) { r.met(); keyword.onValue(r) }}},
				},
				"extent": extent,
			},
		},
		"referenceSystemInfo": {
			onClass:  func(r *reader) { r.referenceSystems++; r.expect(&r.Without.ReferenceCode, r.referenceSystems == 1) },
			children: properties{"referenceSystemIdentifier": within(properties{"code": expectedValue})},
		},
		"contentInfo": {
			onClass:  func(r *reader) { r.expect(&r.Without.CloudCover, r.class.Is("MD_ImageDescription")) },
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
	property, class xmlscan.View // the innermost ones

	identifications  int
	referenceSystems int
	expected         *int // the count in Without that the open class is in, for now
	boxOpen          bool
	periodOpen       bool
	date             string // of the dateInfo being read
	revised          bool
}

// read sets the record's fields from its root.
func (record *Record) read(root xmlscan.View) {
	record.Root, record.RootName = xml.Name{Space: root.Space(), Local: string(root.Local())}, root.Name()
	r := reader{Record: record}
	if !isAggregate(root) {
		r.readClass(metadata, root)
		return
	}
	for property := range root.Children {
		for class := range property.Children {
			if isMetadata(class) {
				r.readClass(metadata, class)
				return
			}
		}
	}
}

// readClass reads the class that is inside holder.
func (r *reader) readClass(holder *property, class xmlscan.View) {
	for element := range class.Children {
		p := holder.children[string(element.Local())]
		if p == nil {
			continue
		}
		for inner := range element.Children {
			if r.property, r.class = element, inner; p.onClass != nil {
				p.onClass(r)
			}
			if p.children != nil {
				r.readClass(p, inner)
			}
		}
		if r.property = element; p.onValue != nil {
			p.onValue(r)
		}
	}
}

// maxFieldSize cuts a field short, as fields outlive their record in reports and the state.
const maxFieldSize = 128 << 10

// value returns the first text of the property.
func (r *reader) value() string {
	var buffer [256]byte
	text := r.property.AppendFirstText(buffer[:0])
	if len(text) > maxFieldSize {
		text = bytes.ToValidUTF8(text[:maxFieldSize], nil)
	}
	return string(text)
}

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
		r.IdentificationAfterComment = r.property.OpensWithComment()
	}
}

func (r *reader) startPlace() {
	r.boxOpen = false
	if len(r.Boxes) == 0 && r.class.Is("EX_BoundingPolygon") {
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
	for attr := range r.class.Attrs {
		if string(attr.Local) == "id" && r.class.Is("TimePeriod") {
			r.volatile = append(r.volatile, attr.Span)
		}
	}
}

// typedDate picks the date that stands for dateStamp in ISO 19115-3: the first
// revision date, or else the first date.
func (r *reader) typedDate() {
	code, _ := r.class.Attr("codeListValue")
	revision := code == "revision"
	if r.DateStamp == "" || revision && !r.revised {
		r.DateStamp, r.revised = r.date, revision
	}
}

var requestTime = regexp.MustCompile(`\(\d{4}-\d\d-\d\dT[^)<]*\)`)

func (r *reader) maintenanceNote(note string) {
	if strings.HasPrefix(note, "This record was created from dataset metadata by ERDDAP") {
		r.LoadDate = r.DateStamp
	}
	if !strings.Contains(note, "UnidataDD2MI") {
		return
	}
	r.NcISO = true
	span := r.property.Span()
	if at := requestTime.FindIndex(r.Bytes[span.From:span.To]); at != nil {
		r.volatile = append(r.volatile, xmlscan.Span{From: span.From + at[0], To: span.From + at[1]})
	}
}
