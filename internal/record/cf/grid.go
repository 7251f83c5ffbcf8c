package cf

import (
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

func (f *finder) mappedGrid() *mappedGrid {
	axis := func(standardName string) *Variable {
		return f.first(func(v *Variable) bool { return len(v.Dimensions) <= 1 && v.has("standard_name", standardName) })
	}
	for _, mapping := range f.Variables {
		if strings.EqualFold(mapping.Attributes.Text("grid_mapping_name"), "rotated_latitude_longitude") {
			g := &mappedGrid{axis("grid_longitude"), axis("grid_latitude"), rotatedPole(mapping.Attributes)}
			if g.x != nil && g.y != nil && g.locate != nil {
				return g
			}
		}
	}
	return nil
}

// maxGridSide is how many points along each axis are located.
const maxGridSide = 500

// points locates the centres of the cells.
func (g *mappedGrid) points(samples map[*Variable]sample) (lats, lons []float64) {
	thin := func(v *Variable) (kept []float64) {
		values := samples[v].Numbers
		if low, high, ok := extremes(values); ok && (samples[v].partial || len(values) > maxGridSide) {
			return evenly(low, high, min(v.Size(), maxGridSide))
		}
		return values
	}
	xs := thin(g.x)
	for _, y := range thin(g.y) {
		for _, x := range xs {
			lat, lon := g.locate(x, y)
			lats, lons = append(lats, lat), append(lons, lon)
		}
	}
	return lats, lons
}

const degree = math.Pi / 180

// rotatedPole returns the way back from a grid whose pole has been moved, or nil.
func rotatedPole(mapping Attributes) func(x, y float64) (lat, lon float64) {
	poleLat, hasLat := mapping.Number("grid_north_pole_latitude")
	poleLon, hasLon := mapping.Number("grid_north_pole_longitude")
	turn, _ := mapping.Number("north_pole_grid_longitude")
	if !hasLat || !hasLon || !isLatitude(poleLat) || !isLongitude(poleLon) {
		return nil
	}
	sinPole, cosPole := math.Sincos(poleLat * degree)
	return func(x, y float64) (lat, lon float64) {
		sinX, cosX := math.Sincos((x - turn) * degree)
		sinY, cosY := math.Sincos(y * degree)
		lat = math.Asin(max(-1, min(sinY*sinPole+cosY*cosX*cosPole, 1)))
		lon = math.Atan2(cosY*sinX, cosY*cosX*sinPole-sinY*cosPole)
		return lat / degree, math.Remainder(lon/degree+poleLon+180, 360)
	}
}
