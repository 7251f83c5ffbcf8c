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

// degrees writes no exponent, which gco:Decimal forbids.
func degrees(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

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
	const overshoot = 0.001 // one this small comes of rounding, and does not cross the antimeridian
	span := b.East - b.West
	b.West, b.East = wrapped(b.West), wrapped(b.East)
	if span > 2*overshoot || span < 0 {
		if b.West > 180-overshoot {
			b.West = -180
		}
		if b.East < -180+overshoot {
			b.East = 180
		}
	}
	if span >= 360-narrowGap || span > 0 && b.looksSwapped() {
		b.West, b.East = -180, 180
	}
	return b
}

// wrapped brings a longitude within ±180, without the subtraction's rounding error.
func wrapped(longitude float64) float64 {
	if math.Abs(longitude) <= 180 {
		return longitude
	}
	return math.Round(math.Remainder(longitude, 360)*1e10)/1e10 + 0 // adding 0 turns -0 into 0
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
