package rules

import (
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
)

const repairForPycsw = useRepair + "=pycsw"

var (
	pycswRoot    = Define("pycsw-root", Error, "pycsw does not support the root", onlyKnownRoots)
	pycswVersion = Define("pycsw-version", Warning, "pycsw reads ISO 19115-3 only from version 3",
		"Upgrade pycsw. "+onlyISO19139)
	pycswAnchor         = Define("pycsw-anchor-identifier", Error, "pycsw refuses an identifier that is a gmx:Anchor", repairForPycsw)
	pycswIdentification = Define("pycsw-identification", Error, "pycsw refuses a record without identificationInfo",
		"To leave such records out, harvest with --modifier 'drop=not(//gmd:identificationInfo/*|//mdb:identificationInfo/*)'")
	pycswComma = defineOnRequest("pycsw-identifier-comma", Warning, "pycsw's GetRecordById splits the identifier at its comma",
		"To write an underscore instead, which makes it a new record to catalogs, harvest with")
)

func (j *judge) checkForPycsw() {
	if j.Root == mdbRoot {
		j.add(pycswVersion, "")
	} else if !j.isISO19139() {
		j.add(pycswRoot, "<"+j.RootName+"> in "+j.Root.Space)
	}
	if !j.HasIdentification {
		j.add(pycswIdentification, "")
	}
	j.checkAnchor(pycswAnchor)
	if strings.Contains(j.Identifier, ",") && j.addIf(false, pycswComma, "") {
		j.setIdentifier(strings.ReplaceAll(j.Identifier, ",", "_"))
	}
}

var (
	pycswComment = Define("pycsw-comment", Error, "pycsw 3 refuses an identificationInfo that starts with a comment", repairForPycsw)
	pycswCode    = Define("pycsw-reference-system", Error, "pycsw 2 refuses a reference system without a code", repairForPycsw)
	pycswSection = defineOnRequest("pycsw-section", Warning, "pycsw 3 refuses an incomplete section",
		"To remove such sections, harvest with")
)

// checkPycswParser finds what is valid ISO 19139 and still fails in pycsw's parser.
func (j *judge) checkPycswParser() {
	if !j.isISO19139() {
		return
	}
	if j.IdentificationAfterComment {
		j.addRepairable(pycswComment, "")
		j.edit(moveCommentsBehindIdentification)
	}
	if j.Without.ReferenceCode > 0 {
		j.addRepairable(pycswCode, "")
		j.completeReferenceSystems()
	}
	if j.Without.CloudCover > 0 && j.addIf(false, pycswSection, "MD_ImageDescription has no cloud cover") {
		j.removeIf("contentInfo/MD_ImageDescription", func(image *etree.Element) bool {
			return firstText(image.SelectElement("cloudCoverPercentage")) == ""
		})
	}
	if j.Without.Platform > 0 && j.addIf(false, pycswSection, "acquisitionInformation has no platform") {
		j.removeIf("acquisitionInformation/*", func(acquisition *etree.Element) bool { return iso.First(acquisition, "platform/*") == nil })
	}
}

func moveCommentsBehindIdentification(main *etree.Element) {
	class := iso.First(main, "identificationInfo/*")
	property := class.Parent()
	for _, token := range slices.Clone(property.Child[:class.Index()]) {
		if comment, ok := token.(*etree.Comment); ok {
			property.AddChild(comment)
		}
	}
}

// completeReferenceSystems spells out that a code is unknown, which keeps what
// else the identifier says. A system without an identifier says nothing, and goes.
func (j *judge) completeReferenceSystems() {
	done := false // pycsw reads only the first
	j.removeIf("referenceSystemInfo/*", func(system *etree.Element) bool {
		code := iso.First(system, "referenceSystemIdentifier/*/code")
		if done || code == nil {
			return !done
		}
		if done = true; firstText(code) == "" {
			_, err := iso.SetValue(code, "unknown")
			j.fail(err)
		}
		return false
	})
}

var (
	pycswAntimeridian = Define("pycsw-antimeridian", Error, "pycsw puts a box across the antimeridian on the other side of the globe", repairForPycsw)
	pycswFirstBox     = Define("pycsw-first-box", Warning, "pycsw searches only the first box or polygon", repairForPycsw)
)

// checkPycswBox puts a box that covers the others first, where pycsw reads it.
// The record's own boxes stay, for readers that can use them.
func (j *judge) checkPycswBox() {
	var boxes []Box
	var cover Box
	for _, written := range j.Boxes {
		box, ok := parseBox(written)
		if !ok && written != (iso.Box{}) || ok && (!box.isInDegrees() || box != box.onGlobe()) {
			return // the general rules come first
		} else if !ok {
			continue
		}
		if boxes = append(boxes, box); len(boxes) == 1 {
			cover = box.flat()
		}
		cover = cover.union(box.flat())
	}
	switch {
	case len(boxes) == 0:
		return
	case boxes[0].crossesAntimeridian():
		j.addRepairable(pycswAntimeridian, "west "+degrees(boxes[0].West)+", east "+degrees(boxes[0].East))
	case cover != boxes[0].flat() || j.Boxes[0] == (iso.Box{}) || j.PolygonBeforeBox:
		j.addRepairable(pycswFirstBox, "")
	default:
		return
	}
	j.edit(func(main *etree.Element) {
		places := iso.Select(main, placePath)
		model := places[slices.IndexFunc(places, func(place *etree.Element) bool { return readSides(place) != iso.Box{} })]
		first := places[0].Parent()
		added := iso.Add(iso.Add(first.Parent(), first.NamespaceURI(), first.Tag), model.NamespaceURI(), model.Tag)
		first.Parent().InsertChildAt(first.Index(), added.Parent())
		for _, side := range []int{0, 2, 1, 3} { // the schema's order
			iso.Add(added, model.NamespaceURI(), sideProperties[side])
		}
		j.fail(writeSides(added, iso.Box{West: degrees(cover.West), South: degrees(cover.South), East: degrees(cover.East), North: degrees(cover.North)}))
	})
}

var (
	pycswOpenPeriod = Define("pycsw-open-period", Warning, "pycsw's search by date misses a time range with an open end", repairForPycsw)
	pycswInstant    = Define("pycsw-time-instant", Warning, "pycsw's search by date misses a gml:TimeInstant", repairForPycsw)
)

// checkPycswPeriod gives the first period, which alone pycsw reads, two plain
// dates. An open end gets the calendar's own, so that it never needs renewing,
// and GML's attribute still says that it is open.
func (j *judge) checkPycswPeriod() {
	if len(j.Periods) == 0 || !j.isISO19139() { // pycsw 3.0 does not find the periods of ISO 19115-3
		return
	}
	period := j.Periods[0]
	isOpen := period.Begin == "" || period.End == ""
	if period.Begin == "" && period.End == "" || !isOpen && !period.Instants {
		return
	}
	if period.Instants {
		j.addRepairable(pycswInstant, "")
	}
	if isOpen {
		j.addRepairable(pycswOpenPeriod, "")
	}
	j.edit(func(main *etree.Element) {
		for _, e := range iso.Select(main, periodPath) {
			if begin, end := positionsOf(e); begin != nil || end != nil {
				writePlainPeriod(e, begin, end)
				return
			}
		}
	})
}

// writePlainPeriod rewrites the ends of a period or instant as beginPosition and endPosition.
func writePlainPeriod(period, begin, end *etree.Element) {
	period.Tag = "TimePeriod"
	at := len(period.Child)
	for _, child := range slices.Backward(period.ChildElements()) {
		if slices.Contains([]string{"begin", "beginPosition", "end", "endPosition", "timePosition"}, child.Tag) {
			at = child.Index()
			period.RemoveChildAt(at)
		}
	}
	for i, side := range []struct {
		old  *etree.Element
		name string
		open position
	}{
		{begin, "beginPosition", position{"0001-01-01", "after"}},
		{end, "endPosition", position{"9999-12-31", "before"}},
	} {
		plain := etree.NewElement(side.name)
		if side.old != nil {
			plain = side.old.Copy()
		}
		plain.Space, plain.Tag = period.Space, side.name
		period.InsertChildAt(at+i, plain)
		if plain.SelectAttrValue("indeterminatePosition", "") == "now" {
			side.open.indeterminate = "now"
		}
		if firstText(plain) == "" {
			side.open.writeTo(plain)
		}
	}
}
