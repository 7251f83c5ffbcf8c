package cf

import (
	"cmp"
	"math"
	"strings"
)

// mappedGrid has axes that a grid mapping ties to the globe, in place of
// latitudes and longitudes.
type mappedGrid struct {
	x, y *Variable
	// locate returns the latitude and longitude of a point, in degrees.
	locate func(x, y float64) (lat, lon float64)
}

// mappedGrid returns the grid of the first mapping that is understood, or nil.
func (f *finder) mappedGrid() *mappedGrid {
	axis := func(axisType string, standardNames ...string) *Variable {
		return f.first(func(v *Variable) bool {
			return len(v.Dimensions) <= 1 && (v.has("standard_name", standardNames...) || v.has("_CoordinateAxisType", axisType))
		})
	}
	rotated := mappedGrid{x: axis("geox", "grid_longitude"), y: axis("geoy", "grid_latitude")}
	projected := mappedGrid{
		x: axis("geox", "projection_x_coordinate", "projection_x_angular_coordinate"),
		y: axis("geoy", "projection_y_coordinate", "projection_y_angular_coordinate"),
	}
	for _, v := range f.Variables {
		switch name := strings.ToLower(v.Attributes.Text("grid_mapping_name")); {
		case name == "rotated_latitude_longitude" && rotated.x != nil && rotated.y != nil:
			rotated.locate = rotatedPole(newMapping(v.Attributes))
			return &rotated
		case projections[name] != nil && projected.x != nil && projected.y != nil:
			projected.locate = unproject(name, newMapping(v.Attributes), projected.x.units())
			return &projected
		}
	}
	return nil
}

func rotatedPole(m mapping) func(x, y float64) (lat, lon float64) {
	poleLat, poleLon := m.number("grid_north_pole_latitude"), m.number("grid_north_pole_longitude")
	turn, _ := m.Number("north_pole_grid_longitude")
	return func(x, y float64) (lat, lon float64) {
		lat, lon = rotate(poleLat*degree, (90-y)*degree, (turn-x)*degree)
		return lat / degree, math.Remainder(lon/degree+poleLon, 360)
	}
}

// unproject returns the way back from the named projection, with axes in units.
func unproject(name string, m mapping, units string) func(x, y float64) (lat, lon float64) {
	metres := cmp.Or(unitIn(lengthUnits, units), math.NaN())
	factor := metres / m.radius
	if name == "geostationary" {
		if factor = metres / m.number("perspective_point_height"); strings.HasPrefix(units, "rad") {
			factor = 1
		}
	}
	falseEasting, _ := m.Number("false_easting")
	falseNorthing, _ := m.Number("false_northing")
	back, meridian := projections[name](m), m.centralMeridian()
	return func(x, y float64) (lat, lon float64) {
		lat, lon = back((x-falseEasting)*factor, (y-falseNorthing)*factor)
		return lat / degree, math.Remainder(lon/degree+meridian, 360)
	}
}

// maxGridSide is how many points along each axis are located.
const maxGridSide = 200

// points locates cell centres: all those on the edges, where the extremes are
// unless the grid holds a pole or reaches off the globe, and enough within.
func (g *mappedGrid) points(samples map[*Variable]sample) (lats, lons []float64) {
	along := func(v *Variable, limit int) []float64 {
		low, high, ok := extremes(samples[v].Numbers)
		if ok && (samples[v].partial || v.Size() > limit) {
			return evenly(low, high, min(v.Size(), limit))
		}
		return samples[v].Numbers
	}
	cover := func(xLimit, yLimit int) {
		xs := along(g.x, xLimit)
		for _, y := range along(g.y, yLimit) {
			for _, x := range xs {
				if lat, lon := g.locate(x, y); isFinite(lat + lon) {
					lats, lons = append(lats, lat), append(lons, lon)
				}
			}
		}
	}
	cover(maxGridSide, maxGridSide)
	cover(2, MaxAxisValues)
	cover(MaxAxisValues, 2)
	return lats, lons
}
