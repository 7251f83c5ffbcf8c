package csw

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

// Namespace is that of CSW 2.0.2, and the output schema of Dublin Core.
const Namespace = "http://www.opengis.net/cat/csw/2.0.2"

// The names that filters and sorts have for a record's identifier. Every CSW should
// know the first, but deegree knows only the second, which is the ISO profile's.
const (
	CoreIdentifier = "dc:identifier"
	ISOIdentifier  = "apiso:Identifier"
)

// GeoNetwork matches type names as text, so the prefixes must be these.
const declarations = `xmlns:csw="` + Namespace + `" xmlns:gmd="` + iso.GMD + `" xmlns:gml="` + iso.OldGML + `"` +
	` xmlns:ogc="http://www.opengis.net/ogc" xmlns:ows="http://www.opengis.net/ows"` +
	` xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:apiso="http://www.opengis.net/cat/csw/apiso/1.0"`

// Box is an area in degrees that does not cross the antimeridian.
type Box struct{ West, South, East, North float64 }

// Filter narrows a search. The zero value matches every record.
type Filter struct {
	IDs   []string // one must be the record's
	Text  string   // every word must occur
	Boxes []Box    // one must be touched
	// After and Before are sent as days, since many servers compare dates as text.
	After, Before time.Time
}

// The wildcards are not SQL's, as pycsw ignores the escape character and would
// then find no word that has an underscore.
var likeEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`)

// xml returns the ogc:Filter element with those attributes, or "" for the zero Filter.
func (f Filter) xml(identifier, attributes string) string {
	var tests, boxes []string
	compare := func(operator, attributes, property, literal string) {
		tests = append(tests, fmt.Sprintf(`<ogc:%s%s><ogc:PropertyName>%s</ogc:PropertyName><ogc:Literal>%s</ogc:Literal></ogc:%[1]s>`,
			operator, attributes, property, xmlscan.Escape(literal)))
	}
	for _, id := range f.IDs {
		compare("PropertyIsEqualTo", "", identifier, id)
	}
	if len(tests) > 0 {
		tests = []string{combine("Or", tests)}
	}
	for word := range strings.FieldsSeq(f.Text) {
		compare("PropertyIsLike", ` wildCard="*" singleChar="?" escapeChar="\"`, "csw:AnyText", "*"+likeEscaper.Replace(word)+"*")
	}
	if !f.After.IsZero() {
		compare("PropertyIsGreaterThanOrEqualTo", "", "apiso:Modified", f.After.Format(time.DateOnly))
	}
	if !f.Before.IsZero() {
		compare("PropertyIsLessThan", "", "apiso:Modified", f.Before.Format(time.DateOnly))
	}
	for _, b := range f.Boxes {
		// Servers disagree on the axis order of EPSG:4326, but not on that of CRS84.
		boxes = append(boxes, fmt.Sprintf(`<ogc:BBOX><ogc:PropertyName>ows:BoundingBox</ogc:PropertyName>`+
			`<gml:Envelope srsName="urn:ogc:def:crs:OGC:1.3:CRS84"><gml:lowerCorner>%g %g</gml:lowerCorner>`+
			`<gml:upperCorner>%g %g</gml:upperCorner></gml:Envelope></ogc:BBOX>`, b.West, b.South, b.East, b.North))
	}
	if len(boxes) > 0 {
		tests = append(tests, combine("Or", boxes))
	}
	if len(tests) == 0 {
		return ""
	}
	return "<ogc:Filter" + attributes + ">" + combine("And", tests) + "</ogc:Filter>"
}

// combine leaves out an operator with one operand, which the schema forbids.
func combine(operator string, operands []string) string {
	if len(operands) == 1 {
		return operands[0]
	}
	return "<ogc:" + operator + ">" + strings.Join(operands, "") + "</ogc:" + operator + ">"
}

// getRecords is one request for a page.
type getRecords struct {
	dialect
	filter       Filter
	schema       string
	resultType   string
	start, count int
}

func (r getRecords) xml() []byte {
	body := fmt.Appendf(nil, `%s<csw:GetRecords %s service="CSW" version="2.0.2" resultType="%s" outputSchema="%s" startPosition="%d" maxRecords="%d">`+
		`<csw:Query typeNames="%s"><csw:ElementSetName>full</csw:ElementSetName>`,
		xmlscan.Declaration, declarations, r.resultType, xmlscan.Escape(r.schema), r.start, r.count, r.typeName())
	if filter := r.filter.xml(r.identifier(), ""); filter != "" {
		body = fmt.Appendf(body, `<csw:Constraint version="1.1.0">%s</csw:Constraint>`, filter)
	}
	if !r.unsorted {
		body = fmt.Appendf(body, `<ogc:SortBy><ogc:SortProperty><ogc:PropertyName>%s</ogc:PropertyName>`+
			`<ogc:SortOrder>ASC</ogc:SortOrder></ogc:SortProperty></ogc:SortBy>`, r.identifier())
	}
	return append(body, `</csw:Query></csw:GetRecords>`...)
}

func (r getRecords) parameters() url.Values {
	query := parameters("GetRecords", r.schema)
	query.Set("typeNames", r.typeName())
	query.Set("resultType", r.resultType)
	query.Set("startPosition", strconv.Itoa(r.start))
	query.Set("maxRecords", strconv.Itoa(r.count))
	if filter := r.filter.xml(r.identifier(), " "+declarations); filter != "" {
		query.Set("constraintLanguage", "FILTER")
		query.Set("constraint_language_version", "1.1.0")
		query.Set("constraint", filter)
	}
	if !r.unsorted {
		query.Set("sortBy", r.identifier()+":A")
	}
	return query
}

func getRecordByID(schema string, ids []string) []byte {
	body := fmt.Appendf(nil, `%s<csw:GetRecordById xmlns:csw="%s" service="CSW" version="2.0.2" outputSchema="%s">`,
		xmlscan.Declaration, Namespace, xmlscan.Escape(schema))
	for _, id := range ids {
		body = fmt.Appendf(body, `<csw:Id>%s</csw:Id>`, xmlscan.Escape(id))
	}
	return append(body, `<csw:ElementSetName>full</csw:ElementSetName></csw:GetRecordById>`...)
}

func parameters(operation, schema string) url.Values {
	return url.Values{
		"service": {"CSW"}, "version": {"2.0.2"}, "request": {operation},
		"outputSchema": {schema}, "elementSetName": {"full"},
	}
}
