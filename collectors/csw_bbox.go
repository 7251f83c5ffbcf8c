package collectors

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/harvest/harvest/internal/source/csw"
)

// BBox is an area in degrees of longitude and latitude. If West is greater
// than East, it crosses the antimeridian.
type BBox struct{ West, South, East, North float64 }

// ParseBBox reads a box written as "west,south,east,north".
func ParseBBox(text string) (*BBox, error) {
	var box BBox
	edges, cells := []*float64{&box.West, &box.South, &box.East, &box.North}, strings.Split(text, ",")
	malformed := fmt.Errorf("%q is not a box; write west,south,east,north in degrees, such as -71,41,-69.5,43", text)
	if len(cells) != len(edges) {
		return nil, malformed
	}
	for i, edge := range edges {
		var err error
		if *edge, err = strconv.ParseFloat(strings.TrimSpace(cells[i]), 64); err != nil {
			return nil, malformed
		}
	}
	if err := box.check(); err != nil {
		return nil, err
	}
	return &box, nil
}

// String writes the box as ParseBBox reads it.
func (b BBox) String() string { return fmt.Sprintf("%g,%g,%g,%g", b.West, b.South, b.East, b.North) }

func (b BBox) check() error {
	within := func(degrees, limit float64) bool { return -limit <= degrees && degrees <= limit } // false for NaN
	switch {
	case !within(b.West, 180) || !within(b.East, 180):
		return errors.New("a box's west and east must be between -180 and 180; to cross the antimeridian, make west the greater")
	case !within(b.South, 90) || !within(b.North, 90):
		return errors.New("a box's south and north must be between -90 and 90; the order is west,south,east,north")
	case b.South > b.North:
		return errors.New("a box's south must not be above its north; the order is west,south,east,north")
	}
	return nil
}

// parts returns the box in pieces that do not cross the antimeridian, which few
// servers understand. A nil box has none.
func (b *BBox) parts() []csw.Box {
	switch {
	case b == nil:
		return nil
	case b.West <= b.East:
		return []csw.Box{csw.Box(*b)}
	}
	west, east := csw.Box(*b), csw.Box(*b)
	west.East, east.West = 180, -180
	return []csw.Box{west, east}
}
