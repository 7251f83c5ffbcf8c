package iso

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/xmlscan"
)

// valueTypes gives the element that holds each simple property's value. Where a
// name means different things in different classes, the key is class/property.
var valueTypes = func() map[string]string {
	types := map[string]string{}
	for valueType, names := range map[string]string{
		"CharacterString": `fileIdentifier language parentIdentifier hierarchyLevelName metadataStandardName
			metadataStandardVersion dataSetURI title alternateTitle edition otherCitationDetails collectiveTitle ISBN ISSN
			issueIdentification page individualName organisationName positionName voice facsimile deliveryPoint city
			administrativeArea postalCode country electronicMailAddress hoursOfService contactInstructions protocol
			applicationProfile description abstract purpose credit environmentDescription supplementalInformation keyword
			useLimitation otherConstraints userNote classificationSystem handlingDescription fileName fileDescription
			fileType specificUsage statement rationale explanation code codeSpace version amendmentNumber fees
			orderingInstructions turnaround unitsOfDistribution maintenanceNote descriptor serviceTypeVersion operationName
			CI_OnlineResource/name CI_Series/name CI_Organisation/name CI_Individual/name MD_Format/name`,
		"Date":    "dateStamp editionDate dateOfNextUpdate CI_Date/date",
		"Decimal": "westBoundLongitude eastBoundLongitude southBoundLatitude northBoundLatitude",
		"Real":    "minimumValue maximumValue transferSize",
		"Integer": "denominator dimensionSize numberOfDimensions",
		"URL":     "linkage",
	} {
		for name := range strings.FieldsSeq(names) {
			types[name] = valueType
		}
	}
	types["PT_Locale/country"], types["PT_Locale/language"] = "", "" // code lists there
	return types
}()

// SetValue gives e the value text. For a property such as gmd:title it sets the
// value inside, adding one of the right type if it is nil. It refuses, and
// changes nothing, where text would stand in the place of elements.
func SetValue(e *etree.Element, text string) (changed bool, err error) {
	value := xmlscan.Open(e)
	if isProperty(e) && strings.TrimSpace(e.Text()) == "" {
		if value = firstClass(e); value == nil {
			if value, changed = addValue(e), true; value == nil {
				return false, fmt.Errorf("<%s> is empty, and is not known to take a plain value", e.FullTag())
			}
		}
	}
	if !takesText(value) {
		return false, fmt.Errorf("<%s> holds other elements, not a value; select a value inside it", e.FullTag())
	}
	return setTyped(value, text) || changed, nil
}

// isProperty tells gmd:title from gco:CharacterString, and from GML's elements,
// which hold their text directly.
func isProperty(e *etree.Element) bool {
	prefix := UsualPrefix(e.NamespaceURI())
	return prefix != "" && prefix != "gml" && prefix != "geonet" &&
		(unicode.IsLower(rune(e.Tag[0])) || slices.Contains([]string{"DCP", "ISBN", "ISSN"}, e.Tag))
}

// takesText reports whether e is a value, and not a class such as CI_Contact.
func takesText(e *etree.Element) bool {
	if e.Tag == "" || len(Children(e)) > 0 {
		return false
	}
	isClass := UsualPrefix(e.NamespaceURI()) != "" && strings.Contains(e.Tag, "_")
	return !isClass || strings.HasSuffix(e.Tag, "Code") || e.SelectAttr("codeListValue") != nil || strings.TrimSpace(e.Text()) != ""
}

func valueType(property *etree.Element) string {
	if inClass, listed := valueTypes[property.Parent().Tag+"/"+property.Tag]; listed {
		return inClass
	}
	return valueTypes[property.Tag]
}

// addValue returns nil for a property whose type is not known to be simple.
func addValue(property *etree.Element) *etree.Element {
	switch local := valueType(property); {
	case local == "":
		return nil
	case local != "URL":
		return Class(property, gcoFor(property), local)
	case property.NamespaceURI() == GMD:
		return Class(property, GMD, local)
	}
	return CharacterString(property) // ISO 19115-3 has no URL element
}

// setTyped sets a value's text, and updates its date type, code list value and
// nil attributes to match.
func setTyped(value *etree.Element, text string) (changed bool) {
	tag, property := value.Tag, value.Parent()
	if tag == "Date" || tag == "DateTime" {
		if strings.Contains(text, "T") {
			tag = "DateTime"
		} else if valueType(property) == "Date" {
			tag = "Date"
		}
	}
	if code := value.SelectAttr("codeListValue"); code != nil && code.Value != text {
		code.Value, changed = text, true
	}
	changed = dropAttrs(property, "nilReason") || changed
	changed = dropAttrs(value, "nil", "indeterminatePosition") || changed
	changed = changed || value.Tag != tag || xmlscan.Open(value).Text() != text
	value.Tag = tag
	SetText(value, text)
	return changed
}

func dropAttrs(e *etree.Element, locals ...string) (dropped bool) {
	before := len(e.Attr)
	e.Attr = slices.DeleteFunc(e.Attr, func(a etree.Attr) bool { return a.Space != "xmlns" && slices.Contains(locals, a.Key) })
	return len(e.Attr) < before
}

// CharacterString returns the value inside a property, adding an empty
// gco:CharacterString if there is none.
func CharacterString(property *etree.Element) *etree.Element {
	return Class(property, gcoFor(property), "CharacterString")
}

// gcoFor returns the version of gco that goes with a property. Only the
// namespaces of ISO 19115-3 name a part of a standard, as in 19157/-2.
func gcoFor(property *etree.Element) string {
	if strings.Contains(property.NamespaceURI(), "/-") {
		return gco3
	}
	return GCO
}
