package sample

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/beevik/etree"
)

// An exception is a refusal that a CSW reports with status 200.
type exception struct{ code, locator, text string }

func invalid(locator, text string) *exception {
	return &exception{"InvalidParameterValue", locator, text}
}

func missing(parameter string) *exception {
	return &exception{"MissingParameterValue", parameter, "Missing " + parameter + " parameter"}
}

func failure(locator, text string) *exception {
	return &exception{"NoApplicableCode", locator, text}
}

func (x *exception) report() string {
	return leaf("ows:ExceptionReport"+xmlnsOWS+` version="1.2.0" > ows:Exception exceptionCode="`+x.code+
		`" locator="`+x.locator+`" > ows:ExceptionText`, escape(x.text))
}

// A cswRequest is a request in either encoding, without defaults.
type cswRequest struct {
	operation, service, version         string
	resultType, typeNames               string
	elementSet, outputSchema            string
	startPosition, maxRecords, sortName string
	descending                          bool
	ids                                 []string
	filter                              *etree.Element
	root                                *etree.Element // of a POST
}

func readCSWRequest(r *http.Request) (*cswRequest, *exception) {
	if r.Method != http.MethodPost {
		return readCSWQuery(r)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, failure("service", err.Error())
	}
	root, err := parseXML(body)
	if err != nil {
		return nil, failure("service", "Exception: document not well-formed. Error: "+err.Error())
	}
	if root.NamespaceURI() != nsCSW {
		return nil, failure("service", "The request is not in the CSW 2.0.2 namespace")
	}
	attribute := func(name string) string { return root.SelectAttrValue(name, "") }
	request := &cswRequest{
		operation:     root.Tag,
		service:       attribute("service"),
		version:       attribute("version"),
		resultType:    attribute("resultType"),
		outputSchema:  attribute("outputSchema"),
		startPosition: attribute("startPosition"),
		maxRecords:    attribute("maxRecords"),
		elementSet:    cmp.Or(textAt(root, "ElementSetName"), textAt(root, "Query/ElementSetName")),
		sortName:      textAt(root, "Query/SortBy/SortProperty/PropertyName"),
		descending:    textAt(root, "Query/SortBy/SortProperty/SortOrder") == "DESC",
		root:          root,
	}
	for _, id := range root.SelectElements("Id") {
		request.ids = append(request.ids, id.Text())
	}
	if query := root.SelectElement("Query"); query != nil {
		request.typeNames = query.SelectAttrValue("typeNames", "")
		if constraint := query.SelectElement("Constraint"); constraint != nil {
			var x *exception
			request.filter, x = filterOf(constraint)
			return request, x
		}
	}
	return request, nil
}

func filterOf(constraint *etree.Element) (*etree.Element, *exception) {
	if constraint == nil || constraint.SelectAttr("version") == nil || constraint.SelectElement("Filter") == nil {
		return nil, failure("service", "A Constraint needs a version and an ogc:Filter")
	}
	return constraint.SelectElement("Filter"), nil
}

func readCSWQuery(r *http.Request) (*cswRequest, *exception) {
	query := map[string]string{}
	for name, values := range r.URL.Query() {
		query[strings.ToLower(name)] = values[0]
	}
	request := &cswRequest{
		operation:     query["request"],
		service:       query["service"],
		version:       query["version"],
		resultType:    query["resulttype"],
		typeNames:     query["typenames"],
		elementSet:    query["elementsetname"],
		outputSchema:  query["outputschema"],
		startPosition: query["startposition"],
		maxRecords:    query["maxrecords"],
		ids:           strings.FieldsFunc(query["id"], func(r rune) bool { return r == ',' }),
	}
	if sortBy := query["sortby"]; sortBy != "" {
		request.descending = strings.HasSuffix(sortBy, ":D")
		if !request.descending && !strings.HasSuffix(sortBy, ":A") {
			return nil, invalid("sortby", "Invalid SortBy value: "+sortBy)
		}
		request.sortName = sortBy[:len(sortBy)-len(":A")]
	}
	if constraint := query["constraint"]; constraint != "" {
		if query["constraintlanguage"] != "FILTER" || query["constraint_language_version"] != "1.1.0" {
			return nil, invalid("constraintlanguage", "A constraint must be in FILTER 1.1.0")
		}
		var err error
		if request.filter, err = parseXML([]byte(constraint)); err != nil {
			return nil, invalid("constraint", err.Error())
		}
	}
	return request, nil
}

// number reads an optional integer parameter.
func number(value string, fallback int) (int, error) {
	if value == "" {
		return fallback, nil
	}
	return strconv.Atoi(value)
}

// queryable drops the prefix and the case of a property name. deegree alone minds them.
func (c *csw) queryable(name string) string {
	if c.deegree && name == "dc:identifier" {
		return name
	}
	return strings.ToLower(name[strings.LastIndexByte(name, ':')+1:])
}

var dateComparisons = map[string]string{
	"PropertyIsGreaterThan": "gt", "PropertyIsGreaterThanOrEqualTo": "gte",
	"PropertyIsLessThan": "lt", "PropertyIsLessThanOrEqualTo": "lte",
}

// compileFilter translates an ogc:Filter or one of its operators.
func (c *csw) compileFilter(operator *etree.Element) (predicate, error) {
	if operator == nil {
		return everything, nil
	}
	property, literal := c.queryable(textAt(operator, "PropertyName")), textAt(operator, "Literal")
	switch tag := operator.Tag; {
	case tag == "Filter", tag == "Not", tag == "And", tag == "Or":
		return c.compileLogic(operator)
	case tag == "BBOX":
		return c.compileBox(operator.SelectElement("Envelope"))
	case property == "anytext" && (tag == "PropertyIsLike" || tag == "PropertyIsEqualTo"):
		return mentioning(literal), nil
	case property == "identifier" && tag == "PropertyIsEqualTo":
		return func(e *Entry) bool { return e.UUID == literal }, nil
	case property == "parentidentifier" && tag == "PropertyIsEqualTo":
		return func(e *Entry) bool { return e.Parent == literal }, nil
	case property == "modified" && c.pycsw:
		return stampedAsText(dateComparisons[tag], literal), nil
	case property == "modified":
		return dated(c.modified, dateComparisons[tag], literal)
	}
	return nil, fmt.Errorf("unsupported %s on %q", operator.Tag, property)
}

func (c *csw) compileLogic(operator *etree.Element) (predicate, error) {
	var operands []predicate
	for _, child := range operator.ChildElements() {
		operand, err := c.compileFilter(child)
		if err != nil {
			return nil, err
		}
		operands = append(operands, operand)
	}
	switch tag, n := operator.Tag, len(operands); {
	case tag == "Filter" && n == 1, tag == "And" && n > 1:
		return allOf(operands...), nil
	case tag == "Or" && n > 1:
		return anyOf(operands...), nil
	case tag == "Not" && n == 1:
		return not(operands[0]), nil
	}
	return nil, fmt.Errorf("%s cannot have %d operands", operator.Tag, len(operands))
}

func (c *csw) compileBox(envelope *etree.Element) (predicate, error) {
	if envelope == nil {
		return nil, errors.New("BBOX needs a gml:Envelope")
	}
	var b Box
	if _, err := fmt.Sscan(textAt(envelope, "lowerCorner")+" "+textAt(envelope, "upperCorner"), &b.West, &b.South, &b.East, &b.North); err != nil {
		return nil, fmt.Errorf("corners of the gml:Envelope: %w", err)
	}
	// pycsw assumes EPSG:4326, which puts the latitude first.
	if c.pycsw && !strings.HasSuffix(envelope.SelectAttrValue("srsName", ""), "CRS84") {
		b = Box{West: b.South, South: b.West, East: b.North, North: b.East}
	}
	return intersecting(b), nil
}
