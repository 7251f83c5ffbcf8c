package iso

import (
	"errors"
	"slices"

	"github.com/beevik/etree"
)

// The modules of ISO 19115-3 that edits use, in the versions GeoNetwork ships.
const (
	gco3 = root191153 + "gco/1.0"
	mcc  = root191153 + "mcc/1.0"
	cit  = root191153 + "cit/2.0"
)

var errNoMain = errors.New("the series holds no metadata element to edit")

// SetIdentifier sets fileIdentifier, or metadataIdentifier in ISO 19115-3.
func SetIdentifier(doc *etree.Document, identifier string) (changed bool, err error) {
	main := Main(doc)
	if main == nil {
		return false, errNoMain
	}
	var property *etree.Element
	if mdb := MDBNamespace(main); mdb != "" {
		class := Class(Property(main, mdb, "metadataIdentifier"), mcc, "MD_Identifier")
		property = Property(class, class.NamespaceURI(), "code")
	} else {
		property = Property(main, GMD, "fileIdentifier")
	}
	if anchor := First(property, "Anchor"); anchor != nil { // catalogs read it as no identifier
		Remove(anchor)
	}
	return SetValue(property, identifier)
}

// WithDateStamp returns r with its dateStamp, or in ISO 19115-3 its revision
// date, set to an xs:dateTime or xs:date.
func (r *Record) WithDateStamp(stamp string) (*Record, error) {
	return r.edited(func(doc *etree.Document) (bool, error) { return true, setDateStamp(doc, stamp) })
}

func setDateStamp(doc *etree.Document, stamp string) error {
	main := Main(doc)
	if main == nil {
		return errNoMain
	}
	var property *etree.Element
	if mdb := MDBNamespace(main); mdb != "" {
		property = revisionDate(main, mdb)
	} else {
		property = Property(main, GMD, "dateStamp")
	}
	value := Class(property, gcoFor(property), "Date")
	value.Tag = "Date" // also where a record has some other type there
	setTyped(value, stamp)
	return nil
}

func revisionDate(main *etree.Element, mdb string) *etree.Element {
	space := cit
	for i, class := range Select(main, "dateInfo/*") {
		if date := class.FindElement("dateType/*[@codeListValue='revision']/../../date"); date != nil {
			return date
		} else if i == 0 {
			space = class.NamespaceURI()
		}
	}
	class := Add(AddProperty(main, mdb, "dateInfo"), space, "CI_Date")
	date := Add(class, space, "date")
	code := Add(Add(class, space, "dateType"), space, "CI_DateTypeCode")
	code.CreateAttr("codeList", "https://standards.iso.org/iso/19115/resources/Codelists/cat/codelists.xml#CI_DateTypeCode")
	code.CreateAttr("codeListValue", "revision")
	return date
}

// MDBNamespace returns the mdb namespace, which only an ISO 19115-3 record has.
func MDBNamespace(main *etree.Element) string {
	elements := append(Children(main), main)
	i := slices.IndexFunc(elements, func(e *etree.Element) bool { return UsualPrefix(e.NamespaceURI()) == "mdb" })
	if i < 0 {
		return ""
	}
	return elements[i].NamespaceURI()
}
