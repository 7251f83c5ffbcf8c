package cf

import (
	"cmp"
	"math"
)

const degree = math.Pi / 180

// inverse takes a point of a map back to the globe. It gives latitude, and
// longitude from the central meridian, in radians, or NaN off the globe.
type inverse func(x, y float64) (lat, lon float64)

// projections are by grid_mapping_name. Their x and y are in semi-major axes,
// or in radians for a satellite's view. The formulas are the usual ones, as in
// Snyder's Map Projections: A Working Manual.
var projections = map[string]func(mapping) inverse{
	"lambert_conformal_conic":      lambertConformal,
	"albers_conical_equal_area":    albers,
	"polar_stereographic":          stereographic,
	"stereographic":                stereographic,
	"lambert_azimuthal_equal_area": lambertAzimuthal,
	"mercator":                     mercator,
	"transverse_mercator":          transverseMercator,
	"geostationary":                geostationary,
}

// mapping is a projection's parameters. One that is absent is NaN, which leaves the grid without a box.
type mapping struct {
	Attributes
	radius       float64 // the semi-major axis, in metres
	eccentricity float64
}

func newMapping(as Attributes) mapping {
	metres := func(names ...string) float64 {
		length, _ := as.Number(names...)
		if length < 10_000 { // netCDF-Java writes kilometres
			length *= 1000
		}
		return length
	}
	m := mapping{Attributes: as, radius: metres("semi_major_axis", "earth_radius")}
	var flattening float64
	if inverse, _ := as.Number("inverse_flattening"); m.radius == 0 {
		m.radius, flattening = 6378137, 1/298.257223563 // WGS 84
	} else if minor := metres("semi_minor_axis"); minor > 0 {
		flattening = 1 - minor/m.radius
	} else if inverse > 1 {
		flattening = 1 / inverse
	}
	// Not quite a sphere, so that the formulas need no second form.
	m.eccentricity = max(math.Sqrt(flattening*(2-flattening)), 1e-6)
	return m
}

func (m mapping) number(names ...string) float64 {
	if x, ok := m.Number(names...); ok {
		return x
	}
	return math.NaN()
}

func (m mapping) originLatitude() float64 { return m.number("latitude_of_projection_origin") * degree }

func (m mapping) centralMeridian() float64 {
	return m.number("straight_vertical_longitude_from_pole", "longitude_of_central_meridian", "longitude_of_projection_origin")
}

func (m mapping) scale() float64 {
	scale, _ := m.Number("scale_factor_at_projection_origin", "scale_factor_at_central_meridian")
	return cmp.Or(scale, 1)
}

// parallels returns the standard parallels, a little apart if there is only one.
func (m mapping) parallels() (first, second float64, ok bool) {
	both := m.Numbers("standard_parallel")
	if len(both) == 0 {
		return math.NaN(), math.NaN(), false
	}
	return both[0] * degree, both[len(both)-1]*degree + 1e-7, true
}

// parallelRadius returns the radius of the circle of latitude.
func (m mapping) parallelRadius(lat float64) float64 {
	sin := m.eccentricity * math.Sin(lat)
	return math.Cos(lat) / math.Sqrt(1-sin*sin)
}

// isometric returns the isometric latitude, which conformal maps are drawn from.
func (m mapping) isometric(lat float64) float64 {
	return math.Asinh(math.Tan(lat)) - m.eccentricity*math.Atanh(m.eccentricity*math.Sin(lat))
}

func (m mapping) fromIsometric(psi float64) (lat float64) {
	sin := math.Tanh(psi)
	for range 2 {
		sin = math.Tanh(psi + m.eccentricity*math.Atanh(m.eccentricity*sin))
	}
	return math.Asin(sin)
}

// area returns Snyder's q, which grows with the area between the equator and lat.
func (m mapping) area(lat float64) float64 {
	e, sin := m.eccentricity, math.Sin(lat)
	return (1 - e*e) * (sin/(1-e*e*sin*sin) + math.Atanh(e*sin)/e)
}

// fromAuthalic takes a latitude from the sphere of equal area to the ellipsoid.
func (m mapping) fromAuthalic(beta float64) float64 {
	e2 := m.eccentricity * m.eccentricity
	return beta + (e2/3+31*e2*e2/180)*math.Sin(2*beta)
}

// rotate returns the place that is at an arc and bearing from latitude lat0 on the central meridian.
func rotate(lat0, arc, bearing float64) (lat, lon float64) {
	sin0, cos0 := math.Sincos(lat0)
	sinArc, cosArc := math.Sincos(arc)
	sinBearing, cosBearing := math.Sincos(bearing)
	return math.Asin(max(-1, min(sin0*cosArc+cos0*sinArc*cosBearing, 1))), math.Atan2(sinArc*sinBearing, cos0*cosArc-sin0*sinArc*cosBearing)
}

// onCone returns the distance from the apex of a cone of constant n, and the longitude.
func onCone(n, x, fromApex float64) (rho, lon float64) {
	sign := math.Copysign(1, n)
	return sign * math.Hypot(x, fromApex), math.Atan2(sign*x, sign*fromApex) / n
}

func lambertConformal(m mapping) inverse {
	first, second, _ := m.parallels()
	n := math.Log(m.parallelRadius(first)/m.parallelRadius(second)) / (m.isometric(second) - m.isometric(first))
	equator := m.parallelRadius(first) * math.Exp(n*m.isometric(first)) / n
	origin := equator * math.Exp(-n*m.isometric(m.originLatitude()))
	return func(x, y float64) (lat, lon float64) {
		rho, lon := onCone(n, x, origin-y)
		return m.fromIsometric(math.Log(equator/rho) / n), lon
	}
}

func albers(m mapping) inverse {
	first, second, _ := m.parallels()
	r1, r2 := m.parallelRadius(first), m.parallelRadius(second)
	n := (r1*r1 - r2*r2) / (m.area(second) - m.area(first))
	c, pole := r1*r1+n*m.area(first), m.area(math.Pi/2)
	origin := math.Sqrt(c-n*m.area(m.originLatitude())) / n
	return func(x, y float64) (lat, lon float64) {
		rho, lon := onCone(n, x, origin-y)
		return m.fromAuthalic(math.Asin((c - rho*rho*n*n) / n / pole)), lon
	}
}

func stereographic(m mapping) inverse {
	origin := m.originLatitude()
	parallel, _, hasParallel := m.parallels()
	if math.IsNaN(origin) && hasParallel {
		origin = math.Copysign(math.Pi/2, parallel)
	}
	origin *= 1 - 1e-9 // at the pole itself the ratio below is 0/0
	conformal := func(lat float64) float64 { return math.Atan(math.Sinh(m.isometric(lat))) }
	diameter := 2 * m.scale() * m.parallelRadius(origin) * math.Cosh(m.isometric(origin))
	if trueAt := math.Abs(parallel) * (1 - 1e-9); hasParallel {
		diameter = m.parallelRadius(trueAt) * math.Exp(m.isometric(trueAt))
	}
	centre := conformal(origin)
	return func(x, y float64) (lat, lon float64) {
		lat, lon = rotate(centre, 2*math.Atan(math.Hypot(x, y)/diameter), math.Atan2(x, y))
		return m.fromIsometric(math.Asinh(math.Tan(lat))), lon
	}
}

func lambertAzimuthal(m mapping) inverse {
	origin, pole := m.originLatitude(), m.area(math.Pi/2)
	radius, centre, stretch := math.Sqrt(pole/2), math.Asin(m.area(origin)/pole), 1.0
	if math.Abs(origin) < 89.99*degree {
		stretch = m.parallelRadius(origin) / (radius * math.Cos(centre))
	}
	return func(x, y float64) (lat, lon float64) {
		x, y = x/stretch, y*stretch
		lat, lon = rotate(centre, 2*math.Asin(math.Hypot(x, y)/(2*radius)), math.Atan2(x, y))
		return m.fromAuthalic(lat), lon
	}
}

func mercator(m mapping) inverse {
	scale := m.scale()
	if parallel, _, ok := m.parallels(); ok {
		scale = m.parallelRadius(parallel)
	}
	return func(x, y float64) (lat, lon float64) { return m.fromIsometric(y / scale), x / scale }
}

// transverseMercator uses the first term of Krüger's series, which is good to metres.
func transverseMercator(m mapping) inverse {
	minor := math.Sqrt(1 - m.eccentricity*m.eccentricity)
	n := (1 - minor) / (1 + minor)
	scale := m.scale() * (1 + n*n/4) / (1 + n)
	origin := math.Atan(math.Sinh(m.isometric(m.originLatitude())))
	origin += n / 2 * math.Sin(2*origin)
	return func(x, y float64) (lat, lon float64) {
		xi, eta := y/scale+origin, x/scale
		xi, eta = xi-n/2*math.Sin(2*xi)*math.Cosh(2*eta), eta-n/2*math.Cos(2*xi)*math.Sinh(2*eta)
		return m.fromIsometric(math.Atanh(math.Sin(xi) / math.Cosh(eta))), math.Atan2(math.Sinh(eta), math.Cos(xi))
	}
}

func geostationary(m mapping) inverse {
	distance := 1 + m.number("perspective_point_height")/m.radius
	squash := 1 / (1 - m.eccentricity*m.eccentricity)
	sweepsX := m.Text("sweep_angle_axis") == "x" || m.Text("fixed_angle_axis") == "y"
	return func(x, y float64) (lat, lon float64) {
		east, north := math.Tan(x), math.Tan(y) // of the line of sight, for each unit toward the earth
		if sweepsX {
			east *= math.Hypot(1, north)
		} else {
			north *= math.Hypot(1, east)
		}
		a := 1 + east*east + squash*north*north
		toSurface := (distance - math.Sqrt(distance*distance-a*(distance*distance-1))) / a
		return math.Atan(squash * toSurface * north / math.Hypot(distance-toSurface, toSurface*east)), math.Atan2(toSurface*east, distance-toSurface)
	}
}
