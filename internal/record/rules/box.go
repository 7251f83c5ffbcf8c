package rules

import (
	"fmt"
	"math"
	"strconv"

	"github.com/harvest/harvest/internal/record/iso"
)

var (
	boxMissing = Define("box-missing", Warning, "no bounding box",
		"A search by area will not find the record. Add a box at the source, unless the data has no place.")
	boxUnreadable = Define("box-unreadable", Error, "unreadable bounding box",
		"Each of the four sides needs a number with a decimal point, not a comma. "+correctValue)
	box0To360 = Define("box-0-360", Error, "longitudes run from 0 to 360",
		"Subtract 360 from those over 180; west may then exceed east. "+correctValue)
	boxOutOfRange = Define("box-out-of-range", Error, "bounding box off the globe",
		"Look for swapped axes, projected coordinates or a fill value. "+correctValue)
	boxUpsideDown = Define("box-upside-down", Error, "south lies above north",
		"Swap the two latitudes. "+correctValue)
	boxAtOrigin = Define("box-at-origin", Warning, "bounding box is the point 0, 0",
		"This is usually a placeholder, and puts the record in the Gulf of Guinea. "+correctValue)
)

// Box is a bounding box in degrees, as the record gives it. West exceeds East
// in one that crosses the antimeridian.
type Box struct {
	West     float64  `json:"west"`
	South    float64  `json:"south"`
	East     float64  `json:"east"`
	North    float64  `json:"north"`
	Severity Severity `json:"severity,omitempty"` // of the box's own problem, if it has one
}

func (j *judge) checkBoxes() {
	missing := true
	for _, sides := range j.Boxes {
		if sides == (iso.Box{}) {
			continue
		}
		missing = false
		box, err := parseBox(sides)
		if err != nil {
			j.add(boxUnreadable, err.Error())
			continue
		}
		j.checkBox(box)
	}
	if missing {
		j.add(boxMissing, "")
	}
}

// Boxes returns those of a record's boxes that have four numbers.
func Boxes(record *iso.Record) (boxes []Box) {
	for _, sides := range record.Boxes {
		if box, err := parseBox(sides); err == nil {
			boxes = append(boxes, new(judge).checkBox(box))
		}
	}
	return boxes
}

// checkBox returns b with its severity.
func (j *judge) checkBox(b Box) Box {
	fault := func(rule *Rule, detail string) {
		j.add(rule, detail)
		b.Severity = rule.Severity
	}
	least, most := min(b.West, b.East), max(b.West, b.East)
	switch {
	case least >= -180 && most <= 180:
	case least > -1 && most < 361: // the edges of a grid's cells overshoot a little
		west, east := b.wrappedLongitudes()
		fault(box0To360, fmt.Sprintf("west %s, east %s should be %s, %s",
			degrees(b.West), degrees(b.East), degrees(west), degrees(east)))
	default:
		fault(boxOutOfRange, b.sides())
	}
	if math.Abs(b.South) > 90 || math.Abs(b.North) > 90 {
		fault(boxOutOfRange, b.sides())
	}
	if b.South > b.North {
		fault(boxUpsideDown, fmt.Sprintf("south %s, north %s", degrees(b.South), degrees(b.North)))
	}
	if b == (Box{}) {
		fault(boxAtOrigin, "")
	}
	return b
}

func parseBox(written iso.Box) (Box, error) {
	var box Box
	for _, side := range []struct {
		name, text string
		value      *float64
	}{
		{"west", written.West, &box.West}, {"south", written.South, &box.South},
		{"east", written.East, &box.East}, {"north", written.North, &box.North},
	} {
		value, err := strconv.ParseFloat(side.text, 64)
		if side.text == "" {
			return Box{}, fmt.Errorf("%s is missing", side.name)
		}
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return Box{}, fmt.Errorf("%s is %.40q", side.name, side.text)
		}
		*side.value = value
	}
	return box, nil
}

// wrappedLongitudes turns longitudes from 0 to 360 into ones from -180 to 180.
func (b Box) wrappedLongitudes() (west, east float64) {
	if b.East-b.West >= 359 {
		return -180, 180
	}
	west, east = b.West, b.East
	if west >= 180 {
		west -= 360
	}
	if east > 180 {
		east -= 360
	}
	return west, east
}

func (b Box) sides() string {
	return fmt.Sprintf("west %s, south %s, east %s, north %s",
		degrees(b.West), degrees(b.South), degrees(b.East), degrees(b.North))
}

// degrees keeps enough digits to show a slight overshoot, and too few to show
// the rounding error of a subtraction.
func degrees(value float64) string { return strconv.FormatFloat(value, 'g', 12, 64) }
