package cf

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Extent is where and when a dataset lies. A part is nil if nothing trustworthy tells it.
type Extent struct {
	Box      *Box
	Period   *Period
	Vertical *Vertical
	Axes     []Axis
}

// Source says in words where a part of an extent comes from.
type Source string

// The sources, most trusted first.
const (
	FromCoordinates Source = "the values of its coordinates"
	FromSample      Source = "a sample of its coordinates"
	FromRange       Source = "the stated range of its coordinates"
	FromAttributes  Source = "its global attributes"
)

// Period has the year, month and day of the dataset's own calendar, to the second.
type Period struct {
	Start, End time.Time
	Ongoing    bool   // End is zero
	Calendar   string // a CF name, if the source is a coordinate
	Source     Source
}

// Vertical is in metres, counted downward if Down.
type Vertical struct {
	Min, Max float64
	Down     bool
	Source   Source
}

// AxisKind says what an axis measures.
type AxisKind int

// The kinds of axis.
const (
	Longitude AxisKind = iota
	Latitude
	Height
	Time
)

// Axis is a coordinate that is named after its dimension.
type Axis struct {
	Kind       AxisKind
	Size       int
	Resolution float64 // the mean step, or zero if there is none
	Unit       string
}

// Extent finds the box, period and vertical range, each whole from the first
// source that gives it: the values of the coordinates, their actual_range, or
// the global attributes. Values are those of cell centres. Large coordinates
// share maxValues. If read fails, so does Extent.
func (d *Dataset) Extent(maxValues int, read Reader) (Extent, error) {
	c := findCoordinates(d)
	samples, err := readSamples(c.readable(), maxValues, read)
	if err != nil {
		return Extent{}, err
	}
	stated := c.statedExtent()
	e := c.extent(samples, FromCoordinates)
	return Extent{cmp.Or(e.Box, stated.Box), cmp.Or(e.Period, stated.Period), cmp.Or(e.Vertical, stated.Vertical), e.Axes}, nil
}

// StatedExtent is [Dataset.Extent] from the header alone.
func (d *Dataset) StatedExtent() Extent { return findCoordinates(d).statedExtent() }

// coordinates are the variables that an extent comes from.
type coordinates struct {
	*finder
	positions []position
	grid      *mappedGrid // only if there are no positions
	times     []*Variable
	// climatologies holds the bounds of those times that are only nominal.
	climatologies map[*Variable]*Variable
	leadTime      *Variable // only if the times are those at which forecasts were made
	heights       []*Variable
}

func findCoordinates(d *Dataset) *coordinates {
	f := newFinder(d)
	c := &coordinates{finder: f, positions: f.positions(), times: f.times(), heights: f.heights(), climatologies: map[*Variable]*Variable{}}
	if len(c.positions) == 0 {
		c.grid = f.mappedGrid()
	}
	for _, v := range c.times {
		if bounds := f.named(v, "climatology"); bounds != nil {
			c.climatologies[v] = bounds
		}
	}
	if len(c.times) > 0 && c.times[0].isReferenceTime() {
		c.leadTime = f.first(func(v *Variable) bool {
			return v.has("standard_name", "forecast_period") && unitIn(timeUnits, v.units()) > 0
		})
	}
	return c
}

// readable returns the coordinates whose values can be asked for, in the dataset's order.
func (c *coordinates) readable() []*Variable {
	wanted := slices.Concat(c.times, c.heights, slices.Collect(maps.Values(c.climatologies)), []*Variable{c.leadTime})
	for _, p := range c.positions {
		wanted = append(wanted, p.lat, p.lon)
	}
	if c.grid != nil {
		wanted = append(wanted, c.grid.x, c.grid.y)
	}
	return slices.DeleteFunc(slices.Clone(c.Variables), func(v *Variable) bool { return v.InSequence || !slices.Contains(wanted, v) })
}

func (c *coordinates) extent(samples map[*Variable]sample, source Source) Extent {
	sourceOf := func(variables ...*Variable) Source {
		if source == FromCoordinates && slices.ContainsFunc(variables, func(v *Variable) bool { return samples[v].partial && !isMonotonic(samples[v].Numbers) }) {
			return FromSample
		}
		return source
	}
	e := Extent{Box: c.box(samples), Period: c.period(samples), Vertical: c.vertical(samples), Axes: c.axes(samples)}
	if e.Box != nil {
		if e.Box.Source = source; len(c.positions) > 0 {
			e.Box.Source = sourceOf(c.positions[0].lat, c.positions[0].lon)
		}
	}
	if e.Period != nil {
		e.Period.Source = sourceOf(c.times...)
	}
	if e.Vertical != nil {
		e.Vertical.Source = sourceOf(c.heights...)
	}
	return e
}

func (c *coordinates) box(samples map[*Variable]sample) *Box {
	var boxes []Box
	add := func(lats, lons []float64, isAxis bool) {
		south, north, _ := extremes(lats)
		west, east, _ := longitudeRange(lons, isAxis)
		if box, ok := NewBox(west, east, south, north); ok {
			boxes = append(boxes, box)
		}
	}
	if c.grid != nil {
		lats, lons := c.grid.points(samples)
		add(lats, lons, false)
	}
	for _, p := range c.positions {
		lats, lons := p.degrees(samples)
		add(lats, lons, p.lon.IsAxis())
	}
	if len(boxes) == 0 {
		return nil
	}
	return new(Union(boxes...))
}

// degrees returns the position's latitudes and longitudes, with NaN for impossible ones.
func (p position) degrees(samples map[*Variable]sample) (lats, lons []float64) {
	convert := func(v *Variable, isPossible func(float64) bool) []float64 {
		factor, units := 1.0, squeeze(v.units())
		if strings.HasPrefix(units, "rad") {
			factor = 180 / math.Pi
		} else if strings.HasSuffix(units, "west") || strings.HasSuffix(units, "w") {
			factor = -1
		}
		degrees := make([]float64, len(samples[v].Numbers))
		for i, x := range samples[v].Numbers {
			if degrees[i] = x * factor; !isPossible(degrees[i]) {
				if v.IsAxis() && !math.IsNaN(x) && x > -999 && x < 999 {
					return nil // not a missing value: the axis is in other units
				}
				degrees[i] = math.NaN()
			}
		}
		return degrees
	}
	lats, lons = convert(p.lat, isLatitude), convert(p.lon, isLongitude)
	if p.isPointwise() && len(lats) == len(lons) {
		for i := range lats {
			// Models and GPS receivers write 0, 0 where they have no position.
			if math.IsNaN(lats[i]+lons[i]) || lats[i] == 0 && lons[i] == 0 {
				lats[i], lons[i] = math.NaN(), math.NaN()
			}
		}
	}
	if low, high, ok := extremes(lons); ok && samples[p.lon].partial && p.lon.IsAxis() && isMonotonic(lons) {
		lons = evenly(low, high, p.lon.Size())
	}
	return lats, lons
}

// evenly returns count numbers from low to high, or fewer if those leave no gap in longitude.
func evenly(low, high float64, count int) []float64 {
	numbers := make([]float64, min(max(count, 2), 2000))
	for i := range numbers {
		numbers[i] = low + (high-low)*float64(i)/float64(len(numbers)-1)
	}
	numbers[len(numbers)-1] = high
	return numbers
}

func (c *coordinates) period(samples map[*Variable]sample) *Period {
	var moments []time.Time
	var name calendar
	for _, v := range c.times {
		for _, text := range samples[v].Strings {
			if t, ok := ParseDate(text); ok {
				moments = append(moments, t)
			}
		}
		if scale, ok := c.timeScale(v); ok {
			if ends := c.ends(v, scale, samples); ends != nil {
				moments, name = append(moments, ends...), cmp.Or(name, scale.calendar)
			}
		}
	}
	if len(moments) == 0 {
		return nil
	}
	return &Period{Start: slices.MinFunc(moments, time.Time.Compare), End: slices.MaxFunc(moments, time.Time.Compare), Calendar: string(name)}
}

// ends returns the first and last moment of a time variable, or nil.
func (c *coordinates) ends(v *Variable, scale timeScale, samples map[*Variable]sample) []time.Time {
	values := samples[cmp.Or(c.climatologies[v], v)].Numbers
	low, high, ok := extremes(slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return !scale.inRange(x) }))
	if shortest, longest, isForecast := extremes(samples[c.leadTime].Numbers); isForecast {
		factor := unitIn(timeUnits, c.leadTime.units()) / scale.unit
		low, high = low+shortest*factor, high+longest*factor
	}
	if !ok || !scale.inRange(low) || !scale.inRange(high) {
		return nil
	}
	start, end := scale.time(low), scale.time(high)
	// A climatology stands in year 0, or in year 1 of the real calendar.
	if !isWritable(start) || !isWritable(end) || end.Year() == 1 && scale.calendar == standard {
		return nil
	}
	return []time.Time{start, end}
}

func (c *coordinates) vertical(samples map[*Variable]sample) *Vertical {
	var metres []float64
	for _, v := range c.heights {
		if low, high, ok := extremes(samples[v].Numbers); ok {
			factor := unitIn(lengthUnits, v.units()) * v.upward() * c.heights[0].upward()
			metres = append(metres, tidy(low)*factor, tidy(high)*factor)
		}
	}
	if len(metres) == 0 {
		return nil
	}
	return &Vertical{Min: tidy(slices.Min(metres)), Max: tidy(slices.Max(metres)), Down: c.heights[0].upward() < 0}
}

func (c *coordinates) axes(samples map[*Variable]sample) (axes []Axis) {
	add := func(kind AxisKind, v *Variable, unit string, factor float64) {
		if v == nil || !v.IsAxis() {
			return
		}
		axis := Axis{Kind: kind, Size: v.Size(), Unit: unit}
		if values := samples[v].Numbers; len(values) > 1 && isMonotonic(values) {
			step := math.Abs(values[len(values)-1]-values[0]) * factor / float64(v.Size()-1)
			digits := 10
			if v.Type == Float32 {
				digits = 5
			}
			axis.Resolution, _ = strconv.ParseFloat(strconv.FormatFloat(step, 'g', digits, 64), 64) // cannot fail
		}
		axes = append(axes, axis)
	}
	if len(c.positions) > 0 {
		p := c.positions[0]
		add(Longitude, p.lon, cmp.Or(p.lon.units(), "degrees_east"), 1)
		add(Latitude, p.lat, cmp.Or(p.lat.units(), "degrees_north"), 1)
	}
	if len(c.heights) > 0 {
		add(Height, c.heights[0], "m", unitIn(lengthUnits, c.heights[0].units()))
	}
	if len(c.times) > 0 {
		scale, _ := c.timeScale(c.times[0])
		add(Time, c.times[0], "s", scale.unit)
	}
	return axes
}
