package build

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/harvest/harvest/internal/record/cf"
	"github.com/harvest/harvest/internal/record/listing"
)

const fromCatalog cf.Source = "the catalog"

var metresIn = map[string]float64{"": 1, "m": 1, "meter": 1, "metre": 1, "km": 1000, "kilometer": 1000, "kilometre": 1000}

// Completed takes from a catalog, which may be nil, each extent that the file does not tell.
func (c Content) Completed(catalog *listing.Metadata) Content {
	if catalog == nil {
		return c
	}
	e := &c.Extent
	if b := catalog.Box; e.Box == nil && b != nil {
		e.Box = &cf.Box{West: b.West, East: b.East, South: b.South, North: b.North, Source: fromCatalog}
	}
	if p := catalog.Period; e.Period == nil && p != nil {
		e.Period = &cf.Period{Start: p.Start, End: p.End, Ongoing: p.Ongoing, Source: fromCatalog}
	}
	if v := catalog.Vertical; e.Vertical == nil && v != nil {
		if metres, isLength := metresIn[strings.TrimSuffix(strings.ToLower(v.Units), "s")]; isLength && !math.IsInf(metres*(v.Max-v.Min), 0) {
			e.Vertical = &cf.Vertical{Min: v.Min * metres, Max: v.Max * metres, Down: v.PositiveDown}
		}
	}
	return c
}

func (r *record) extent() {
	box, period, vertical := r.Extent.Box, r.Extent.Period, r.Extent.Vertical
	if box == nil && period == nil && vertical == nil {
		return
	}
	r.in("extent/EX_Extent", func() {
		if box != nil {
			r.in("geographicElement/EX_GeographicBoundingBox", func() {
				r.value("westBoundLongitude/gco:Decimal", decimal(box.West))
				r.value("eastBoundLongitude/gco:Decimal", decimal(box.East))
				r.value("southBoundLatitude/gco:Decimal", decimal(box.South))
				r.value("northBoundLatitude/gco:Decimal", decimal(box.North))
			})
			r.polygon(box)
		}
		if period != nil {
			r.in("temporalElement/EX_TemporalExtent/extent/gml:TimePeriod", func() { r.period(period) }, "gml:id", "period")
		}
		if vertical != nil {
			r.in("verticalElement/EX_VerticalExtent", func() {
				low, high := heights(vertical)
				r.value("minimumValue/gco:Real", decimal(low))
				r.value("maximumValue/gco:Real", decimal(high))
				r.nothing("verticalCRS", "unknown")
			})
		}
	})
}

func (w *writer) period(p *cf.Period) {
	if p.Calendar != "" && p.Calendar != "standard" {
		w.value("gml:description", "Dates are in the calendar "+p.Calendar+".")
	}
	if p.Ongoing && p.Start.IsZero() {
		w.value("gml:beginPosition", "", "indeterminatePosition", "unknown")
	} else {
		w.value("gml:beginPosition", timeText(p.Start))
	}
	if p.Ongoing {
		w.value("gml:endPosition", "", "indeterminatePosition", "now")
	} else {
		w.value("gml:endPosition", timeText(p.End))
	}
}

// heights returns a range as ISO counts it: upwards.
func heights(v *cf.Vertical) (low, high float64) {
	if v.Down {
		return -v.Max, -v.Min
	}
	return v.Min, v.Max
}

var simplePolygon = regexp.MustCompile(`(?i)^POLYGON\s*\(+([^()]+)\)+$`)

// polygon writes the outline in geospatial_bounds. Authors mix up its axes, so it
// is taken in whichever order puts it in the box, or not at all.
func (r *record) polygon(box *cf.Box) {
	match := simplePolygon.FindStringSubmatch(r.attribute("geospatial_bounds"))
	if match == nil {
		return
	}
	numbers := cf.Attributes{cf.Text("ring", match[1])}.Numbers("ring")
	if len(numbers) < 8 || len(numbers)%2 != 0 || !slices.Equal(numbers[:2], numbers[len(numbers)-2:]) {
		return
	}
	for latitude := range 2 {
		var positions []string
		for point := range slices.Chunk(numbers, 2) {
			if lat, lon := point[latitude], point[1-latitude]; isNear(box, lat, lon) {
				positions = append(positions, decimal(lat), decimal(lon))
			}
		}
		if len(positions) == len(numbers) {
			r.in("geographicElement/EX_BoundingPolygon/polygon/gml:Polygon", func() {
				r.value("gml:exterior/gml:LinearRing/gml:posList", strings.Join(positions, " "))
			}, "gml:id", "outline", "srsName", "urn:ogc:def:crs:EPSG::4326")
			return
		}
	}
}

// isNear is false for any box across the antimeridian, where a ring is ambiguous.
func isNear(box *cf.Box, lat, lon float64) bool {
	const margin = 1 // degrees, for the edges of cells
	return max(box.South-margin, -90) <= lat && lat <= min(box.North+margin, 90) &&
		max(box.West-margin, -180) <= lon && lon <= min(box.East+margin, 180)
}

func (r *record) referenceSystems() {
	for _, name := range []string{"geospatial_bounds_crs", "geospatial_bounds_vertical_crs"} {
		r.text("referenceSystemInfo/MD_ReferenceSystem/referenceSystemIdentifier/RS_Identifier/code", r.attribute(name))
	}
}

var axisNames = map[cf.AxisKind]string{cf.Longitude: "column", cf.Latitude: "row", cf.Height: "vertical", cf.Time: "time"}

// unitSymbol matches what GML accepts as the name of a unit.
var unitSymbol = regexp.MustCompile(`^[^:\s]+$`)

func (r *record) axes() {
	axes := r.Extent.Axes
	if len(axes) == 0 {
		return
	}
	r.in("spatialRepresentationInfo/MD_GridSpatialRepresentation", func() {
		r.value("numberOfDimensions/gco:Integer", strconv.Itoa(len(axes)))
		for _, axis := range axes {
			r.in("axisDimensionProperties/MD_Dimension", func() {
				r.code("dimensionName", "MD_DimensionNameTypeCode", axisNames[axis.Kind])
				if axis.Size > 0 {
					r.value("dimensionSize/gco:Integer", strconv.Itoa(axis.Size))
				} else {
					r.nothing("dimensionSize", "unknown")
				}
				if unit := strings.ReplaceAll(axis.Unit, " ", "_"); axis.Resolution > 0 && !math.IsInf(axis.Resolution, 0) && unitSymbol.MatchString(unit) {
					r.value("resolution/gco:Measure", decimal(axis.Resolution), "uom", unit)
				}
			})
		}
		r.code("cellGeometry", "MD_CellGeometryCode", "area")
		r.nothing("transformationParameterAvailability", "unknown")
	})
}
