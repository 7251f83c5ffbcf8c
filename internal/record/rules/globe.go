package rules

import (
	"fmt"
	"math"
	"strconv"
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

func (b *Box) sides() [4]*float64 { return [4]*float64{&b.West, &b.South, &b.East, &b.North} }

func (b Box) String() string {
	return fmt.Sprintf("west %s, south %s, east %s, north %s",
		degrees(b.West), degrees(b.South), degrees(b.East), degrees(b.North))
}

// degrees keeps enough digits to show a slight overshoot, and too few to show
// the rounding error of a subtraction. It writes no exponent, which gco:Decimal forbids.
func degrees(value float64) string {
	return strconv.FormatFloat(math.Round(value*1e12)/1e12, 'f', -1, 64)
}

// isInDegrees tells a grid's own longitudes, which start anywhere within one
// turn of Greenwich, from metres, fill values and swapped axes.
func (b Box) isInDegrees() bool {
	const pole = 90.5 // the edges of a grid's cells overshoot a little
	return min(b.West, b.East) >= -361 && max(b.West, b.East) <= 721 && math.Abs(b.South) <= pole && math.Abs(b.North) <= pole
}

// onGlobe brings the sides of a box in degrees within ±180 and ±90.
func (b Box) onGlobe() Box {
	b.South, b.North = min(max(b.South, -90), 90), min(max(b.North, -90), 90)
	if math.Abs(b.West) <= 180 && math.Abs(b.East) <= 180 {
		return b
	}
	const rounding = 0.001 // an overshoot this small does not cross the antimeridian
	span := b.East - b.West
	wrap := func(longitude float64) float64 { return longitude - 360*math.Floor((longitude+180)/360) }
	west, east := wrap(b.West), -wrap(-b.East) // 180 is -180 in the west and 180 in the east
	if west > 180-rounding {
		west = -180
	}
	if east < -180+rounding {
		east = 180
	}
	b.West, b.East = west, east
	if span >= 0 && span < 2*rounding && east-west > 180 { // a point on the antimeridian
		b.West = east
	} else if span >= 360-narrowGap || span > 0 && b.looksSwapped() {
		b.West, b.East = -180, 180
	}
	return b
}

// narrowGap is the widest gap, in degrees, that a box can leave and still ring
// the globe: one cell of the coarsest grids.
const narrowGap = 15

// looksSwapped reports whether a box crosses the antimeridian and leaves out
// only a strip, which is then more likely to be the place that was meant.
func (b Box) looksSwapped() bool {
	gap := b.West - b.East
	return gap == 360 || gap > 0 && (gap < narrowGap || gap < 90 && b.West*b.East > 0)
}

func (b Box) crossesAntimeridian() bool { return b.West > b.East && !b.looksSwapped() }

// flat returns the least box that holds b on a map cut at the antimeridian.
func (b Box) flat() Box {
	if b.crossesAntimeridian() {
		b.West, b.East = -180, 180
	}
	return Box{West: min(b.West, b.East), South: min(b.South, b.North), East: max(b.West, b.East), North: max(b.South, b.North)}
}

// union returns the least box that holds two flat ones.
func (b Box) union(other Box) Box {
	return Box{West: min(b.West, other.West), South: min(b.South, other.South), East: max(b.East, other.East), North: max(b.North, other.North)}
}
