package cf

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// file is a dataset with its values.
type file struct {
	Dataset
	values map[*Variable][]float64
	calls  int // of read
	sent   int // values
}

// attributes reads pairs such as "units=m|positive=down". What can be numbers is.
func attributes(pairs string) (as Attributes) {
	for pair := range strings.SplitSeq(pairs, "|") {
		name, value, _ := strings.Cut(pair, "=")
		a := Text(name, value)
		if numbers := (Attributes{a}).Numbers(name); numbers != nil {
			a = Number(name, numbers...)
			if strings.Contains(value, ".") {
				a.Type = Float32
			}
		}
		as = append(as, a)
	}
	return as
}

func newFile(globals string) *file {
	return &file{Dataset: Dataset{Attributes: attributes(globals)}, values: map[*Variable][]float64{}}
}

// with adds a variable declared as "type name dimension...". A dimension is a
// name for one as long as values, or name=size.
func (f *file) with(declaration, pairs string, values ...float64) *file {
	fields := strings.Fields(declaration)
	v := &Variable{Type: Type(fields[0]), Name: fields[1], Attributes: attributes(pairs)}
	for _, field := range fields[2:] {
		name, size, _ := strings.Cut(field, "=")
		n, err := strconv.Atoi(size)
		if err != nil {
			n = len(values)
		}
		v.Dimensions = append(v.Dimensions, Dimension{name, n})
	}
	f.Variables, f.values[v] = append(f.Variables, v), values
	return f
}

func (f *file) read(selections []Selection) (all []Values, err error) {
	f.calls++
	for _, s := range selections {
		indexes := []int{0}
		for d, slice := range s.Slices {
			var longer []int
			for _, index := range indexes {
				for i := range slice.Count {
					longer = append(longer, index*s.Variable.Dimensions[d].Size+slice.Start+i*slice.Stride)
				}
			}
			indexes = longer
		}
		var values Values
		for _, index := range indexes {
			x := f.values[s.Variable][index]
			if s.Variable.Type == Float32 {
				x = float64(float32(x))
			}
			values.Numbers = append(values.Numbers, x)
		}
		all, f.sent = append(all, values), f.sent+len(indexes)
	}
	return all, nil
}

func (f *file) extent() Extent {
	e, _ := f.Extent(MaxTotalValues, f.read) // read does not fail
	return e
}

func steps(first, step float64, count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = first + step*float64(i)
	}
	return values
}

const (
	north = "units=degrees_north"
	east  = "units=degrees_east"
	days  = "units=days since 2000-01-01"
)

func gridOf(lons ...float64) *file {
	return newFile("").with("float32 lat lat", north, 10.1, -5).with("float32 lon lon", east, lons...)
}

func stations(lats, lons []float64) *file {
	return newFile("").with("float64 y n", north, lats...).with("float64 x n", east, lons...)
}

func TestBox(t *testing.T) {
	const stated = "geospatial_lon_min=190|geospatial_lon_max=200|geospatial_lat_min=1|geospatial_lat_max=2"
	nan := math.NaN()
	for name, c := range map[string]struct {
		*file
		want string // west, east, south, north
	}{
		"0 to 360":            {gridOf(225, 270, 315.1), "-135 -44.9 -5 10.1"},
		"antimeridian":        {gridOf(170, 180, 190), "170 -170 -5 10.1"},
		"ends at 180":         {gridOf(170, 180), "170 180 -5 10.1"},
		"starts at 180":       {gridOf(180, 190), "-180 -170 -5 10.1"},
		"wrapped axis":        {gridOf(350, 355, 0, 5), "-10 5 -5 10.1"},
		"sorted across a gap": {gridOf(-175, -170, 170, 175), "170 -170 -5 10.1"},
		"global":              {gridOf(steps(0, 2.5, 144)...), "-180 180 -5 10.1"},
		"global from 21":      {gridOf(steps(21, 2, 180)...), "-180 180 -5 10.1"},
		"global and coarse":   {gridOf(0, 90, 180, 270), "-180 180 -5 10.1"},
		"global, overlapping": {gridOf(steps(-2, 2, 183)...), "-180 180 -5 10.1"},
		"global and sampled":  {gridOf(steps(-179.99, 0.01, 36000)...), "-180 180 -5 10.1"},
		"nearly global":       {gridOf(steps(0, 2, 171)...), "0 -20 -5 10.1"},
		"thinned":             {gridOf(0.625, 125.625, 250.625), "0.625 -109.375 -5 10.1"},
		"stations":            {stations([]float64{5, 9, 1}, []float64{179, -178, 160}), "160 -178 1 9"},
		"lost positions":      {stations([]float64{5, nan, -999, 0, 9.96921e36, 6}, []float64{20, 90, -99, 0, 1, 21}), "20 21 5 6"},
		"packed": {newFile("").with("int16 lat n", north+"|scale_factor=0.01|valid_range=-90.0,90.0|_FillValue=99", 99, 4510, -32767).
			with("int16 lon n", east+"|scale_factor=0.01|_Unsigned=true|valid_max=-29536", 1, -30536, 1), "-10 -10 45.1 45.1"},
		"spellings":   {newFile("").with("float64 a n", "units=Degree North", 1, 2).with("float64 b n", "units=degreesW", 70, 80), "-80 -70 1 2"},
		"names alone": {newFile("").with("float64 g/nav_lat", "", 1).with("float64 g/nav_lon", "units=deg", 2), "2 2 1 1"},
		"cell bounds": {newFile("").with("float64 lat lat", north+"|bounds=edges", 1, 2).with("float64 edges lat=2 v=2", north+"|standard_name=latitude", 0, 1.5, 1.5, 3).
			with("float64 lon lon", east, 3, 4), "3 4 1 2"},
		"staggered":             {newFile("").with("float64 lat_u n", north+"|standard_name=grid_latitude_at_cell_y_edges", 1, 2).with("float64 lon_u n", east, 3, 4), "3 4 1 2"},
		"projection parameters": {newFile("").with("float64 La1", north, 12).with("float64 Lo1", east, -133), ""},
		"indexes named lat":     {newFile("").with("int32 lat lat", "", steps(0, 1, 180)...).with("int32 lon lon", "", steps(0, 1, 360)...), ""},
		"rotated pole": {newFile("").with("float64 lat lat", north+"|standard_name=grid_latitude", 0, 10).with("float64 lon lon", east+"|standard_name=grid_longitude", 0).
			with("int32 crs", "grid_mapping_name=rotated_latitude_longitude|grid_north_pole_latitude=37.5|grid_north_pole_longitude=177.5", 0), "-2.5 -2.5 52.5 62.5"},
		"rotated, pole unknown":   {newFile("").with("float64 lat lat", "standard_name=grid_latitude", 1).with("float64 lon lon", "standard_name=grid_longitude", 1), ""},
		"values over attributes":  {newFile(stated).with("float64 lat", north, 5).with("float64 lon", east, 6), "6 6 5 5"},
		"attributes over nothing": {newFile(stated).with("float64 lat", north+"|_FillValue=-99", -99).with("float64 lon", east, 6), "-170 -160 1 2"},
		"range over attributes":   {newFile(stated).with("float64 lat n", north+"|actual_range=8,-8", nan).with("float64 lon n", east+"|actual_range=-100,100", nan), "-100 100 -8 8"},
		"swapped attributes":      {newFile("geospatial_lon_min=180|geospatial_lon_max=-180|geospatial_lat_min=-90|geospatial_lat_max=90"), "-180 180 -90 90"},
		"attributes of zeros":     {newFile("geospatial_lon_min=0|geospatial_lon_max=0|geospatial_lat_min=0|geospatial_lat_max=2e-44"), ""},
		"half a box":              {newFile("geospatial_lat_min=1|geospatial_lat_max=2"), ""},
	} {
		var got string
		if b := c.extent().Box; b != nil {
			got = fmt.Sprint(b.West, b.East, b.South, b.North)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestPeriod(t *testing.T) {
	const reference = days + "|standard_name=forecast_reference_time"
	for name, c := range map[string]struct {
		*file
		want string
	}{
		"unordered":      {newFile("").with("int32 time time", days, 5, -2147483647, 1, 3), "2000-01-02 2000-01-06"},
		"several":        {newFile("").with("int32 time time", days, 1).with("int32 time1 time1", days, 9).with("int32 launch", days, 0), "2000-01-02 2000-01-10"},
		"valid time":     {newFile("").with("int32 run run", reference, 0).with("int32 time", days, 2), "2000-01-03 2000-01-03"},
		"run and lead":   {newFile("").with("int32 run", reference, 0).with("int32 lead lead", "standard_name=forecast_period|units=hours", 24, 72), "2000-01-02 2000-01-04"},
		"climatology":    {newFile("").with("int32 time time", days+"|climatology=c", 15).with("int32 c time=1 v=2", "", 0, 397), "2000-01-01 2001-02-01"},
		"year 0":         {newFile("").with("int32 time time", "units=hour since 0000-01-01 00:00:00", 366, 8401), ""},
		"year 1":         {newFile("").with("int32 time time", "units=days since 1-1-1", 0, 334), ""},
		"model year 1":   {newFile("").with("int32 time time", "units=days since 1-1-1|calendar=noleap", 0, 334), "0001-01-01 0001-12-01"},
		"past year 9999": {newFile("").with("float64 time time", days, 1e7), ""},
		"empty":          {newFile("time_coverage_start=2013-08-24 17:02 UTC|time_coverage_end=20130825T000000Z").with("int32 time time", days), "2013-08-24 2013-08-25"},
		"GrADS":          {newFile("").with("float64 time time", days+"|minimum=00z15jan1871|maximum=00z15dec2010", math.NaN()), "1871-01-15 2010-12-15"},
		"duration":       {newFile("time_coverage_start=2020-01-31|time_coverage_duration=P1Y2DT24H"), "2020-01-31 2021-02-03"},
		"ongoing":        {newFile("time_coverage_start=2020-01-31|time_coverage_end=Present"), "2020-01-31 0001-01-01"},
		"backwards":      {newFile("time_coverage_start=2020-01-31|time_coverage_end=2019-01-01"), ""},
	} {
		var got string
		if p := c.extent().Period; p != nil {
			got = p.Start.Format(time.DateOnly) + " " + p.End.Format(time.DateOnly)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestVertical(t *testing.T) {
	for name, c := range map[string]struct {
		*file
		want string // min, max, down
	}{
		"depth":      {newFile("").with("float32 z z", "units=cm|positive=down", 510.1, 0), "0 5.101 true"},
		"height":     {newFile("").with("float64 h", "units=Meters|standard_name=height", 1.5), "1.5 1.5 false"},
		"both":       {newFile("").with("float64 depth depth", "units=m", 10).with("float64 height height", "units=m", 2), "-2 10 true"},
		"pressure":   {newFile("").with("float64 p p", "units=hPa|positive=down", 1000, 500), ""},
		"bathymetry": {newFile("").with("float64 depth y=1 x=2", "units=m|positive=down", 10, 20), ""},
		"attributes": {newFile("geospatial_vertical_min=1.1|geospatial_vertical_max=589|geospatial_vertical_positive=down"), "1.1 589 true"},
	} {
		var got string
		if v := c.extent().Vertical; v != nil {
			got = fmt.Sprint(v.Min, v.Max, v.Down)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAxes(t *testing.T) {
	got := gridOf(steps(300.1, 0.1, 50)...).with("int32 time time", days, 0, 2, 4).extent().Axes
	want := []Axis{{Longitude, 50, 0.1, "degrees_east"}, {Latitude, 2, 15.1, "degrees_north"}, {Time, 3, 172800, "s"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFailedReadIsAnError(t *testing.T) {
	f := newFile("time_coverage_start=2020-01-01|time_coverage_end=2021-01-01").with("int32 time time", days, 1)
	failure := errors.New("no reply")
	if e, err := f.Extent(MaxTotalValues, func([]Selection) ([]Values, error) { return nil, failure }); err != failure || e.Period != nil {
		t.Errorf("got %v, %v", e, err)
	}
}

func TestLongAxis(t *testing.T) {
	const size = 100_004 // one more than a prime
	values := steps(0, 0.5, size)
	f := newFile("").with("float64 time time", days, values...)
	if p := f.extent().Period; f.calls != 1 || f.sent != 2 || p.End.Year() != 2136 || p.Source != FromCoordinates {
		t.Errorf("got %v from %d values in %d reads", p, f.sent, f.calls)
	}
	values[size-1], values[7] = math.NaN(), -1
	if p := f.extent().Period; p.Start.Year() != 1999 || p.End.Year() != 2136 {
		t.Errorf("with a missing end, got %v", p)
	}
}

func TestSamplesKeepEveryCorner(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		rows, columns, limit := 1+random.IntN(150), 1+random.IntN(150), 100+random.IntN(2000)
		f := newFile("").with(fmt.Sprintf("float64 v y=%d x=%d", rows, columns), "", steps(0, 1, rows*columns)...)
		samples, _ := readSamples(f.Variables, limit, f.read)
		got := samples[f.Variables[0]].Numbers
		for _, corner := range []int{0, columns - 1, (rows - 1) * columns, rows*columns - 1} {
			if !slices.Contains(got, float64(corner)) || len(got) > limit || rows*columns <= limit && len(got) != rows*columns {
				t.Fatalf("%d by %d within %d: got %d values, want index %d among them", rows, columns, limit, len(got), corner)
			}
		}
	}
}

func TestBoxHoldsItsPoints(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 1000 {
		var lats, lons []float64
		var boxes []Box
		for start, width := float64(random.IntN(540)-180), 1+random.IntN(360); len(lons) < 2 || random.IntN(20) > 0; {
			lats, lons = append(lats, 1), append(lons, start+float64(random.IntN(4*width))/4)
			point, _ := NewBox(lons[len(lons)-1], lons[len(lons)-1], 1, 1)
			boxes = append(boxes, point)
		}
		for _, box := range []Box{*stations(lats, lons).extent().Box, Union(boxes...)} {
			for _, lon := range lons {
				eastOf := func(x float64) float64 { return math.Mod(x-box.West+720, 360) }
				if math.Abs(box.West) > 180 || math.Abs(box.East) > 180 || box.East-box.West < 360 && eastOf(lon) > eastOf(box.East) {
					t.Fatalf("%v does not hold %v of %v", box, lon, lons)
				}
			}
		}
	}
}

// FuzzExtent checks that no attributes or values give an impossible extent.
func FuzzExtent(f *testing.F) {
	f.Add("geospatial_lon_min=1", north+"|scale_factor=2", east+"|actual_range=0,400", days, 1.0, 359.0)
	f.Add("grid_mapping_name=mercator|longitude_of_projection_origin=3", "standard_name=projection_y_coordinate|units=km", "standard_name=projection_x_coordinate|units=km", "units=m|positive=up", 1.0, 9e4)
	f.Fuzz(func(t *testing.T, globals, y, x, other string, a, b float64) {
		e := newFile(globals).with("int32 crs", globals, 0).with("float32 y y", y, a, b).with("float64 x x", x, b, a, a+b).with("float64 t t", other, a, b).extent()
		if box := e.Box; box != nil && !(math.Abs(box.West) <= 180 && math.Abs(box.East) <= 180 && -90 <= box.South && box.South <= box.North && box.North <= 90) {
			t.Errorf("got %v", box)
		}
		if p := e.Period; p != nil && !p.Ongoing && (p.End.Before(p.Start) || !isWritable(p.Start) || !isWritable(p.End)) {
			t.Errorf("got %v", p)
		}
		if v := e.Vertical; v != nil && !(v.Min <= v.Max && isFinite(v.Max-v.Min)) {
			t.Errorf("got %v", v)
		}
	})
}
