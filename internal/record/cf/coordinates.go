package cf

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	// maxCoordinates is how many variables of one kind are read.
	maxCoordinates = 16
	// maxRank is the most dimensions that a coordinate can have.
	maxRank = 4
)

// baseName returns the name in lower case, without groups.
func (v *Variable) baseName() string { return strings.ToLower(path.Base(v.Name)) }

// IsAxis reports whether v is named after its one dimension.
func (v *Variable) IsAxis() bool {
	return len(v.Dimensions) == 1 && v.Type != String && path.Base(v.Dimensions[0].Name) == path.Base(v.Name)
}

func (v *Variable) units() string { return v.Attributes.Text("units", "unit") }

// has reports whether an attribute has one of values, which are in lower case.
func (v *Variable) has(attribute string, values ...string) bool {
	return slices.Contains(values, strings.ToLower(v.Attributes.Text(attribute)))
}

// finder picks out the coordinates of a dataset.
type finder struct {
	*Dataset
	// listed and edges hold the base names that attributes give as coordinates
	// and as cell bounds.
	listed, edges map[string]bool
	isProjected   bool
	calendar      string // some files name it only once, among the global attributes
}

func newFinder(d *Dataset) *finder {
	f := &finder{Dataset: d, listed: map[string]bool{}, edges: map[string]bool{}}
	note := func(names map[string]bool, list string) {
		for _, name := range words(list) {
			names[strings.ToLower(path.Base(name))] = true
		}
	}
	f.calendar = string(calendars[squeeze(d.Attributes.Text("calendar"))])
	note(f.listed, d.Attributes.Text("coordinates"))
	for _, v := range d.Variables {
		f.isProjected = f.isProjected || v.has("standard_name", "projection_x_coordinate", "projection_x_angular_coordinate")
		note(f.listed, v.Attributes.Text("coordinates", "_CoordinateAxes"))
		if bounds := v.Attributes.Text("bounds", "climatology"); !strings.EqualFold(bounds, v.baseName()) {
			note(f.edges, bounds)
		}
	}
	return f
}

// isUsed reports whether other variables have v as a coordinate.
func (f *finder) isUsed(v *Variable) bool { return v.IsAxis() || f.listed[v.baseName()] }

// best returns the variables with the highest score, if that is above zero.
func (f *finder) best(score func(*Variable) int) (best []*Variable) {
	top := 1
	for _, v := range f.Variables {
		if f.edges[v.baseName()] || len(v.Dimensions) > maxRank || v.Size() == 0 {
			continue
		}
		if s := score(v); s > top {
			top, best = s, []*Variable{v}
		} else if s == top && len(best) < maxCoordinates {
			best = append(best, v)
		}
	}
	return best
}

// direction holds what marks a variable as a latitude or as a longitude.
type direction struct {
	standardName, axisType string
	units, name            *regexp.Regexp // of the squeezed units and of the base name
}

var (
	northward = direction{"latitude", "lat",
		regexp.MustCompile(`^(decimal)?deg(ree)?s?(n|north)$`), regexp.MustCompile(`^(nav_|x|g)?lat(itude)?s?$`)}
	eastward = direction{"longitude", "lon",
		regexp.MustCompile(`^(decimal)?deg(ree)?s?(e|east|west|w)$`), regexp.MustCompile(`^(nav_|x|g)?lon(g|gitude)?s?$`)}
	plainDegrees = regexp.MustCompile(`^((decimal)?deg(ree)?s?|°|radians?|rad|)$`)
)

// score says how surely v is the dataset's coordinate in that direction.
func (f *finder) score(v *Variable, d direction) int {
	units, standardName := squeeze(v.units()), strings.ToLower(v.Attributes.Text("standard_name"))
	isNamed, hasUnits := d.name.MatchString(v.baseName()), d.units.MatchString(units)
	isMarked := standardName == d.standardName || v.has("_CoordinateAxisType", d.axisType)
	// The name or standard name wins where units are those of the other direction.
	isAngle := plainDegrees.MatchString(units) || northward.units.MatchString(units) || eastward.units.MatchString(units)
	switch {
	case v.Type.Bytes() == 0 || !isAngle || !isNamed && !isMarked && !hasUnits:
		return 0
	case standardName == "grid_"+d.standardName || strings.HasPrefix(standardName, "projection_") || v.has("_CoordinateAxisType", "geox", "geoy"):
		return 0
	case f.isUsed(v) && (hasUnits || isMarked):
		return 5
	case f.isUsed(v):
		return 4
	case isNamed:
		return 3
	case isMarked && v.Size() > 1:
		return 2
	case v.Size() > 1 || isMarked && !f.isProjected: // not a parameter of a projection, or a satellite's place
		return 1
	}
	return 0
}

// position is a latitude with its longitude.
type position struct{ lat, lon *Variable }

// isPointwise reports whether each latitude goes with the longitude at the same index.
func (p position) isPointwise() bool {
	return slices.Equal(p.lat.Dimensions, p.lon.Dimensions) && (len(p.lat.Dimensions) != 1 || p.lat.Dimensions[0].Name != "")
}

func (f *finder) positions() (all []position) {
	lons := f.best(func(v *Variable) int { return f.score(v, eastward) })
	lats := f.best(func(v *Variable) int { return f.score(v, northward) })
	for _, lat := range lats {
		i := slices.IndexFunc(lons, func(lon *Variable) bool { return lon != lat && position{lat, lon}.isPointwise() })
		if i < 0 {
			i = slices.IndexFunc(lons, func(lon *Variable) bool { return lon != lat })
		}
		if i >= 0 {
			all = append(all, position{lat, lons[i]})
			if len(lons) > 1 {
				lons = slices.Delete(lons, i, i+1)
			}
		}
	}
	return all
}

func (f *finder) timeScale(v *Variable) (timeScale, bool) {
	return parseTimeScale(v.units(), cmp.Or(v.Attributes.Text("calendar", "calendar_type"), f.calendar))
}

func (v *Variable) isReferenceTime() bool {
	return v.has("standard_name", "forecast_reference_time") || v.has("_CoordinateAxisType", "runtime") ||
		strings.HasPrefix(squeeze(v.baseName()), "reftime")
}

// times returns the variables that say when the data is valid, or failing that
// when the forecast was made.
func (f *finder) times() []*Variable {
	return f.best(func(v *Variable) int {
		isMarked := v.has("standard_name", "time") || v.has("axis", "t") || v.has("_CoordinateAxisType", "time")
		isNamed := slices.Contains([]string{"time", "times", "valtime", "valid_time"}, v.baseName())
		if v.Type == String && (isMarked || isNamed) {
			return 2
		}
		switch _, ok := f.timeScale(v); {
		case !ok || v.Type.Bytes() == 0:
			return 0
		case v.isReferenceTime():
			return 3
		case f.isUsed(v) && (isMarked || isNamed || v.IsAxis()):
			return 6
		case isMarked || isNamed:
			return 5
		case f.isUsed(v):
			return 4
		}
		return 1
	})
}

// named returns the variable that an attribute of v names, if it has values to read.
func (f *finder) named(v *Variable, attribute string) *Variable {
	name := path.Join(path.Dir(v.Name), v.Attributes.Text(attribute))
	for _, other := range f.Variables {
		if other.Name == name && other.Size() > 0 && other.Type.Bytes() > 0 && len(other.Dimensions) <= maxRank {
			return other
		}
	}
	return nil
}

// lengthUnits are in metres, by their name in the singular.
var lengthUnits = map[string]float64{
	"m": 1, "meter": 1, "metre": 1, "km": 1000, "kilometer": 1000, "kilometre": 1000,
	"cm": 0.01, "centimeter": 0.01, "centimetre": 0.01, "mm": 0.001, "millimeter": 0.001, "millimetre": 0.001,
	"ft": 0.3048, "foot": 0.3048, "feet": 0.3048, "fathom": 1.8288,
}

// upward returns 1 for a height, -1 for a depth, and 0 if v does not say.
func (v *Variable) upward() float64 {
	switch name := v.baseName(); {
	case v.has("positive", "up"):
		return 1
	case v.has("positive", "down"), v.has("standard_name", "depth"), v.has("long_name", "depth"), strings.HasPrefix(name, "depth"):
		return -1
	case v.has("standard_name", "height", "altitude"), v.has("_CoordinateZisPositive", "up"), name == "height", name == "altitude", name == "alt":
		return 1
	}
	return 0
}

// heights returns the vertical coordinates that are lengths.
func (f *finder) heights() []*Variable {
	return f.best(func(v *Variable) int {
		switch {
		case v.Type.Bytes() == 0 || unitIn(lengthUnits, v.units()) == 0 || v.upward() == 0 || v.Attributes.Text("formula_terms") != "":
			return 0
		case f.isUsed(v) || v.has("axis", "z") || v.has("_CoordinateAxisType", "height"):
			return 2
		case len(v.Dimensions) <= 1 && (v.has("standard_name", "depth", "height", "altitude") || v.baseName() == "depth"):
			return 1
		}
		return 0
	})
}

// first returns the first numeric variable that matches, or nil.
func (f *finder) first(matches func(*Variable) bool) *Variable {
	found := f.best(func(v *Variable) int {
		if v.Type.Bytes() > 0 && matches(v) {
			return 1
		}
		return 0
	})
	if len(found) == 0 {
		return nil
	}
	return found[0]
}
