package cf

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// statedExtent takes each part from the ranges that coordinates state, or else
// from the global attributes.
func (c *coordinates) statedExtent() Extent {
	ranges := map[*Variable]sample{}
	for _, v := range c.Variables {
		ranges[v] = v.statedRange()
	}
	for _, p := range c.positions {
		if ends := ranges[p.lon].Numbers; len(ends) == 2 && !p.lon.IsAxis() { // what lies between is unknown
			ranges[p.lon] = sample{Values: Values{Numbers: evenly(ends[0], ends[1], math.MaxInt)}}
		}
	}
	e := c.extent(ranges, FromRange)
	e.Box = cmp.Or(e.Box, c.Attributes.box())
	e.Period = cmp.Or(e.Period, c.Attributes.period())
	e.Vertical = cmp.Or(e.Vertical, c.Attributes.vertical())
	return e
}

// statedRange returns a variable's actual_range, or the minimum and maximum of GrADS.
func (v *Variable) statedRange() sample {
	ends := v.Attributes.Numbers("actual_range")
	if ends == nil {
		ends = slices.Concat(v.Attributes.Numbers("minimum"), v.Attributes.Numbers("maximum"))
	}
	if len(ends) == 2 {
		// The range is unpacked already, but can be that of fill values.
		plain := Variable{Type: Float64, Attributes: Attributes{Number("_FillValue", v.Attributes.Numbers("_FillValue")...)}}
		if ends = plain.unpack(ends); !math.IsNaN(ends[0] + ends[1]) {
			return sample{Values{Numbers: ends}, true}
		}
	}
	if first, last := v.Attributes.Text("minimum"), v.Attributes.Text("maximum"); len(ends) == 0 && first != "" && last != "" {
		return sample{Values{Strings: []string{first, last}}, true}
	}
	return sample{}
}

// boxNames are the attributes for west, east, south and north in each convention.
var boxNames = [][4]string{
	{"geospatial_lon_min", "geospatial_lon_max", "geospatial_lat_min", "geospatial_lat_max"},
	{"westernmost_longitude", "easternmost_longitude", "southernmost_latitude", "northernmost_latitude"},
	{"Westernmost_Easting", "Easternmost_Easting", "Southernmost_Northing", "Northernmost_Northing"},
	{"WestBoundingCoordinate", "EastBoundingCoordinate", "SouthBoundingCoordinate", "NorthBoundingCoordinate"},
	{"geospatial_westbound_longitude", "geospatial_eastbound_longitude", "geospatial_southbound_latitude", "geospatial_northbound_latitude"},
}

func (as Attributes) box() *Box {
	candidates := make([][]float64, len(boxNames), len(boxNames)+1)
	for i, names := range boxNames {
		for _, name := range names {
			if bound, ok := as.Number(name); ok {
				candidates[i] = append(candidates[i], bound)
			}
		}
	}
	for _, b := range append(candidates, slices.Concat(as.Numbers("lon_range"), as.Numbers("lat_range"))) {
		if len(b) == 4 {
			if box, ok := NewBox(b[0], b[1], b[2], b[3]); ok {
				box.Source = FromAttributes
				return &box
			}
		}
	}
	return nil
}

// periodNames are the attributes for the start and end in each convention.
var periodNames = [][2]string{
	{"time_coverage_start", "time_coverage_end"}, {"start_time", "stop_time"}, {"start_time", "end_time"},
	{"start_date", "stop_date"}, {"start_date", "end_date"},
	{"RangeBeginningDateTime", "RangeEndingDateTime"}, {"RangeBeginningDate", "RangeEndingDate"},
}

func (as Attributes) period() *Period {
	for _, names := range periodNames {
		start, hasStart := ParseDate(as.Text(names[0]))
		end, hasEnd := ParseDate(as.Text(names[1]))
		switch word := strings.ToLower(as.Text(names[1])); {
		case !hasStart:
			continue
		case word == "present" || word == "now" || word == "ongoing":
			return &Period{Start: start, Ongoing: true, Source: FromAttributes}
		case !hasEnd:
			end, hasEnd = addDuration(start, as.Text("time_coverage_duration"))
		}
		if hasEnd && !end.Before(start) {
			return &Period{Start: start, End: end, Source: FromAttributes}
		}
	}
	return nil
}

var isoDuration = regexp.MustCompile(`^P(?:(\d{1,4})Y)?(?:(\d{1,6})M)?(?:(\d{1,6})W)?(?:(\d{1,7})D)?(?:T(?:(\d{1,7})H)?(?:(\d{1,9})M)?(?:(\d{1,9})(?:\.\d*)?S)?)?$`)

// addDuration adds an ISO 8601 duration such as P1DT12H.
func addDuration(t time.Time, duration string) (time.Time, bool) {
	m := isoDuration.FindStringSubmatch(duration)
	if m == nil || !strings.ContainsAny(duration, "0123456789") {
		return t, false
	}
	var n [8]int
	for i := range n {
		n[i], _ = strconv.Atoi(m[i]) // an absent part is 0
	}
	t = time.Date(t.Year()+n[1], t.Month()+time.Month(n[2]), t.Day()+7*n[3]+n[4], t.Hour()+n[5], t.Minute()+n[6], t.Second()+n[7], 0, time.UTC)
	return t, isWritable(t)
}

// maxHeight is past any height or depth, in metres, that is not a fill value.
const maxHeight = 1e8

func (as Attributes) vertical() *Vertical {
	low, hasLow := as.Number("geospatial_vertical_min")
	high, hasHigh := as.Number("geospatial_vertical_max")
	factor := unitIn(lengthUnits, cmp.Or(as.Text("geospatial_vertical_units"), "m")) // ACDD's default
	direction := strings.ToLower(as.Text("geospatial_vertical_positive"))
	if !hasLow || !hasHigh || factor == 0 || max(math.Abs(low), math.Abs(high)) > maxHeight || direction != "up" && direction != "down" {
		return nil
	}
	return &Vertical{Min: tidy(min(low, high) * factor), Max: tidy(max(low, high) * factor), Down: direction == "down", Source: FromAttributes}
}
