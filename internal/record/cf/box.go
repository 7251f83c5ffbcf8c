package cf

import (
	"cmp"
	"math"
	"slices"
)

// Box is in degrees, with longitudes from -180 to 180. West is above East if
// it crosses the antimeridian.
type Box struct {
	West, East, South, North float64
	Source                   Source
}

// closedGap is the widest gap in longitude, in degrees, that still leaves a box global.
const closedGap = 1

// NewBox returns the box that runs eastward from west to east, which may be in
// any convention. It reports false for impossible bounds, and for all zeros,
// which stand for an unknown place.
func NewBox(west, east, south, north float64) (Box, bool) {
	if !isLongitude(west) || !isLongitude(east) || !isLatitude(south) || !isLatitude(north) {
		return Box{}, false
	}
	box := Box{West: -180, East: 180, South: max(tidy(min(south, north)), -90), North: min(tidy(max(south, north)), 90)}
	if math.Abs(east-west) < 360-closedGap || east < west && west-east < 360 { // 180 to -180 is global too
		box.West, box.East = wrap(west), wrap(east)
	}
	if box.East == -180 && (box.West != -180 || east > 0) {
		box.East = 180
		if west == east {
			box.West = 180
		}
	}
	return box, box != Box{}
}

// Models have latitudes a rounding error past the pole, and longitudes past 360.
func isLatitude(x float64) bool  { return math.Abs(x) <= 90.001 }
func isLongitude(x float64) bool { return x >= -360 && x <= 720 }

// wrap brings a longitude to -180 or more, and below 180.
func wrap(lon float64) float64 {
	lon = tidy(lon)
	return math.Round((lon-360*math.Floor((lon+180)/360))*1e6) / 1e6
}

// Union returns the smallest box around boxes, of which there must be one. It
// has the source of the first.
func Union(boxes ...Box) Box {
	union := boxes[0]
	var arcs []arc
	for _, b := range boxes {
		union.South, union.North = min(union.South, b.South), max(union.North, b.North)
		if b.West > b.East {
			arcs = append(arcs, arc{b.West, 180}, arc{-180, b.East})
		} else {
			arcs = append(arcs, arc{b.West, b.East})
		}
	}
	union.West, union.East = -180, 180
	if widest := gapsBetween(arcs)[0]; widest.width > 0 {
		union.West, union.East = widest.to, widest.from
	}
	return union
}

// arc runs eastward, within one turn of the circle.
type arc struct{ from, to float64 }

type gap struct {
	arc
	width float64
}

// gapsBetween returns what arcs leave free, widest first. Of equal gaps the one
// across the ends of the turn comes first.
func gapsBetween(arcs []arc) []gap {
	slices.SortFunc(arcs, func(a, b arc) int { return cmp.Compare(a.from, b.from) })
	gaps := make([]gap, 1, len(arcs))
	reached := arcs[0].to
	for _, a := range arcs[1:] {
		if a.from > reached {
			gaps = append(gaps, gap{arc{reached, a.from}, a.from - reached})
		}
		reached = max(reached, a.to)
	}
	gaps[0] = gap{arc{reached, arcs[0].from}, arcs[0].from + 360 - reached}
	slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(b.width, a.width) })
	return gaps
}

// coarseStep is the widest step, in degrees, at which points still cover what lies between them.
const coarseStep = 30

// longitudeRange returns the ends of the shortest arc that holds lons, or
// -180 and 180 if they go round the globe. Those of an axis keep its ends.
func longitudeRange(lons []float64, isAxis bool) (west, east float64, ok bool) {
	low, high, ok := extremes(lons)
	if !ok || high-low <= 180 {
		return low, high, ok
	}
	// Gaps within a degree do not matter, so one arc for each degree spares a sort.
	var degrees [360]struct {
		arc
		isSet bool
	}
	for _, lon := range lons {
		if !math.IsNaN(lon) {
			turned := math.Mod(lon-low, 360)
			if d := &degrees[int(turned)]; d.isSet {
				d.from, d.to = min(d.from, turned), max(d.to, turned)
			} else {
				d.arc, d.isSet = arc{turned, turned}, true
			}
		}
	}
	var arcs []arc
	for _, d := range degrees {
		if d.isSet {
			arcs = append(arcs, d.arc)
		}
	}
	gaps := gapsBetween(arcs)
	widest, outside := gaps[0].width, 360-(high-low)
	isEven := len(gaps) > 2 && widest <= 1.01*gaps[len(gaps)-1].width
	switch {
	case widest <= closedGap, isAxis && isEven, widest <= coarseStep && widest <= 1.5*gaps[1].width:
		return -180, 180, true
	case isAxis && len(gaps) > 2 && widest <= 1.5*gaps[1].width:
		return low, high, true
	case widest <= outside:
		return low, high, true
	}
	return original(lons, low, gaps[0].to), original(lons, low, gaps[0].from), true
}

// original returns the longitude that lies turned degrees east of low, as the
// file has it, so that it keeps its digits.
func original(lons []float64, low, turned float64) float64 {
	return lons[slices.IndexFunc(lons, func(lon float64) bool { return math.Mod(lon-low, 360) == turned })]
}
