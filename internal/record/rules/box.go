package rules

import (
	"fmt"
	"math"
	"strconv"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
)

const removeSuchBoxes = "To remove the boxes that repair alone leaves, harvest with"

var (
	boxMissing = Define("box-missing", Warning, "no bounding box",
		"A search by area will not find the record. With your own west, south, east and north, harvest with --modifier default=bbox=-180,-90,180,90")
	boxUnreadable = defineOnRequest("box-unreadable", Error, "unreadable bounding box",
		"Each of the four sides needs a number. "+removeSuchBoxes)
	box0To360     = Define("box-0-360", Error, "longitudes run from 0 to 360", useRepair)
	boxOutOfRange = defineOnRequest("box-out-of-range", Error, "bounding box off the globe",
		"Look for swapped axes, metres or a fill value. "+removeSuchBoxes)
	boxUpsideDown = Define("box-upside-down", Error, "south lies above north", useRepair)
	boxSwapped    = defineOnRequest("box-sides-swapped", Warning, "west and east look swapped",
		"If the data does not go nearly round the globe, swap them: harvest with")
	boxAtOrigin = defineOnRequest("box-at-origin", Warning, "bounding box is the point 0, 0",
		"This is usually a placeholder, and puts the record in the Gulf of Guinea. To remove such boxes, harvest with")
)

func (j *judge) checkBoxes() {
	missing := true
	var mended map[iso.Box]iso.Box // the zero Box asks for removal
	for _, written := range j.Boxes {
		if written == (iso.Box{}) {
			continue
		}
		missing = false
		if sides := j.checkBox(written); sides != written {
			if mended == nil {
				mended = map[iso.Box]iso.Box{}
			}
			mended[written] = sides
		}
	}
	if missing {
		j.add(boxMissing, "")
	}
	if mended == nil {
		return
	}
	j.removeIf(placePath, func(box *etree.Element) bool {
		sides, changes := mended[readSides(box)]
		if sides != (iso.Box{}) {
			j.fail(writeSides(box, sides))
			return false
		}
		return changes
	})
}

// checkBox returns the sides as repair leaves them, or the zero Box to remove it.
// A box is mended whole or not at all: one wild side puts the others in doubt.
func (j *judge) checkBox(written iso.Box) iso.Box {
	var b Box
	var partial, unreadable, misspelt string // the last side with each fault
	values := b.sides()
	for i, text := range sideTexts(&written) {
		value, err := strconv.ParseFloat(pointForComma(*text), 64)
		switch {
		case *text == "":
			partial = sideNames[i] + " is missing"
		case isNoValue(*text):
			partial = fmt.Sprintf("%s is %.40q", sideNames[i], *text)
		case err != nil:
			unreadable = fmt.Sprintf("%s is %.40q", sideNames[i], *text)
		case pointForComma(*text) != *text && misspelt == "":
			misspelt = fmt.Sprintf("%s is %.40q", sideNames[i], *text)
		}
		*values[i] = value
	}
	removedIf := func(remove bool) iso.Box {
		if remove {
			return iso.Box{}
		}
		return written
	}
	switch {
	case partial != "":
		return removedIf(j.addIf(true, boxUnreadable, partial))
	case unreadable != "":
		return removedIf(j.addIf(false, boxUnreadable, unreadable))
	case !b.isInDegrees() && misspelt != "":
		return removedIf(j.addIf(false, boxUnreadable, misspelt))
	case !b.isInDegrees():
		return removedIf(j.addIf(false, boxOutOfRange, b.String()))
	case misspelt != "":
		j.addRepairable(boxUnreadable, misspelt)
	}
	mended := j.checkPlace(b)
	if mended == (Box{}) && j.addIf(false, boxAtOrigin, "") {
		return iso.Box{}
	}
	for i, text := range sideTexts(&written) {
		if *text = pointForComma(*text); *mended.sides()[i] != *values[i] {
			*text = degrees(*mended.sides()[i])
		}
	}
	return written
}

// checkPlace returns a box in degrees as repair leaves it.
func (j *judge) checkPlace(b Box) Box {
	mended := b.onGlobe()
	if mended.West != b.West || mended.East != b.East {
		if min(b.West, b.East) > -1 && max(b.West, b.East) < 361 { // the edges of a grid's cells overshoot a little
			j.addRepairable(box0To360, fmt.Sprintf("west %s, east %s should be %s, %s",
				degrees(b.West), degrees(b.East), degrees(mended.West), degrees(mended.East)))
		} else {
			j.addRepairable(boxOutOfRange, b.String())
		}
	}
	if mended.South != b.South || mended.North != b.North {
		j.addRepairable(boxOutOfRange, b.String())
	}
	if mended.South > mended.North {
		j.addRepairable(boxUpsideDown, fmt.Sprintf("south %s, north %s", degrees(b.South), degrees(b.North)))
		mended.South, mended.North = mended.North, mended.South
	}
	if mended.looksSwapped() && j.addIf(false, boxSwapped, fmt.Sprintf("west %s, east %s make a band %.0f° wide",
		degrees(b.West), degrees(b.East), math.Mod(mended.East-mended.West+360, 360))) {
		mended.West, mended.East = mended.East, mended.West
	}
	return mended
}

// Boxes returns those of a record's boxes that have four numbers.
func Boxes(record *iso.Record) (boxes []Box) {
	for _, written := range record.Boxes {
		box, ok := parseBox(written)
		if !ok {
			continue
		}
		var j judge
		j.checkBox(written)
		for _, found := range j.findings {
			if box.Severity != Error {
				box.Severity = found.Severity
			}
		}
		boxes = append(boxes, box)
	}
	return boxes
}

func parseBox(written iso.Box) (b Box, ok bool) {
	for i, text := range sideTexts(&written) {
		value, err := strconv.ParseFloat(*text, 64)
		if err != nil || isNoValue(*text) {
			return Box{}, false
		}
		*b.sides()[i] = value
	}
	return b, true
}

// placePath leads from the metadata element to its boxes and other kinds of place.
const placePath = "identificationInfo/*/extent/*/geographicElement/*"

var (
	sideNames      = [4]string{"west", "south", "east", "north"}
	sideProperties = [4]string{"westBoundLongitude", "southBoundLatitude", "eastBoundLongitude", "northBoundLatitude"}
)

func sideTexts(b *iso.Box) [4]*string { return [4]*string{&b.West, &b.South, &b.East, &b.North} }

func readSides(box *etree.Element) (sides iso.Box) {
	for i, text := range sideTexts(&sides) {
		*text = firstText(box.SelectElement(sideProperties[i]))
	}
	return sides
}

// writeSides sets the sides that differ, in a box that has all four.
func writeSides(box *etree.Element, sides iso.Box) error {
	for i, text := range sideTexts(&sides) {
		if side := box.SelectElement(sideProperties[i]); firstText(side) != *text {
			if _, err := iso.SetValue(side, *text); err != nil {
				return err
			}
		}
	}
	return nil
}
