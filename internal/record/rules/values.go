package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/dates"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

var (
	dateSpelling    = Define("date-spelling", Warning, "a date's spelling breaks the schema", useRepair)
	numberSpelling  = Define("number-spelling", Warning, "a number's spelling breaks the schema", useRepair)
	valueEmpty      = Define("value-empty", Warning, "an empty or infinite date or number breaks the schema", useRepair)
	valueUnreadable = defineOnRequest("value-unreadable", Warning, "an unreadable date or number breaks the schema",
		"To mark such values as unknown, harvest with")
)

// valueType is a simple type of the schema.
type valueType struct {
	isLegal     func(text string) bool
	respell     func(text string) (legal string, ok bool)
	misspelling *Rule
}

var (
	decimalType  = valueType{func(text string) bool { return isDecimal(text) && !isNoValue(text) }, plainNumber, numberSpelling}
	doubleType   = valueType{isDouble, plainNumber, numberSpelling}
	integerType  = valueType{isInteger, wholeNumber, numberSpelling}
	dateType     = valueType{func(text string) bool { return isAnyDate(text) && !hasTimeOfDay(text) }, legalDate, dateSpelling}
	dateTimeType = valueType{func(text string) bool { return isAnyDate(text) && hasTimeOfDay(text) }, legalDate, dateSpelling}
)

// typeOf returns the type of a gco element, or nil if it is no date or number.
func typeOf(element xmlscan.View) *valueType {
	switch string(element.Local()) {
	case "Decimal":
		return &decimalType
	case "Real", "Measure", "Distance", "Length", "Angle", "Scale":
		return &doubleType
	case "Integer":
		return &integerType
	case "Date":
		return &dateType
	case "DateTime":
		return &dateTimeType
	}
	return nil
}

func isAnyDate(text string) bool { return isLegalDate(text) || beyondCalendar.MatchString(text) }

func wholeNumber(text string) (legal string, ok bool) {
	legal, ok = plainNumber(text)
	return legal, ok && isInteger(legal)
}

// checkValues looks at every date and number of the record, and builds elements
// only if one is illegal.
func (j *judge) checkValues() {
	var illegal []string // the names of such elements
	text := make([]byte, 0, 64)
	for element := range j.draft.View().Descendants {
		if t := typeOf(element); t != nil && !element.Is(illegal...) && !t.isLegal(string(element.AppendFirstText(text))) {
			illegal = append(illegal, string(element.Local()))
		}
	}
	if illegal == nil {
		return
	}
	j.inspect(func(main *etree.Element) (changed bool) {
		for _, value := range iso.Find(main, illegal...) {
			changed = j.checkValue(value) || changed
		}
		return changed
	})
}

func (j *judge) checkValue(value *etree.Element) (changed bool) {
	t, text := typeOf(xmlscan.ViewOf(value)), firstText(value)
	if t.isLegal(text) || iso.UsualPrefix(value.NamespaceURI()) != "gco" || value.SelectAttr("nil") != nil || j.hasOwnRule(value, text) {
		return false
	}
	legal, readable := t.respell(text)
	rule := t.misspelling
	if !readable {
		if rule = valueUnreadable; isNoValue(text) || !strings.ContainsAny(text, "0123456789") {
			rule = valueEmpty
		}
	}
	if !j.addIf(rule != valueUnreadable, rule, fmt.Sprintf("%s is %.40q", value.Parent().Tag, text)) || j.repair == nil {
		return false
	}
	switch {
	case !readable:
		iso.SetAttr(value.Parent(), value.NamespaceURI(), "nilReason", "unknown")
		iso.Remove(value)
	case t.misspelling == dateSpelling:
		setDate(value, legal)
	default:
		iso.SetText(value, legal)
	}
	return true
}

// hasOwnRule reports whether a value is an unreadable dateStamp, or a side of an
// unreadable box, which other rules have reported.
func (j *judge) hasOwnRule(value *etree.Element, text string) bool {
	if text == j.DateStamp && (value.Parent().Tag == "dateStamp" || text != "") {
		return !j.hasReadableStamp()
	}
	if !slices.Contains(sideProperties[:], value.Parent().Tag) {
		return false
	}
	sides := readSides(value.Parent().Parent())
	_, readable := parseBox(sides)
	return !readable && sides != iso.Box{}
}

// setDate writes a legal date in the element that its property has for it.
func setDate(value *etree.Element, date string) {
	needsTime := value.Tag == "DateTime" && !slices.Contains([]string{"date", "dateStamp", "editionDate", "dateOfNextUpdate"}, value.Parent().Tag)
	if needsTime && !hasTimeOfDay(date) { // a day starts at midnight
		t, _ := dates.AsWritten(date)
		date = t.Format("2006-01-02T15:04:05")
	}
	if value.Tag = "Date"; hasTimeOfDay(date) {
		value.Tag = "DateTime"
	}
	iso.SetText(value, date)
}
