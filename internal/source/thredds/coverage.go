package thredds

import (
	"math"
	"strconv"
	"strings"

	"github.com/harvest/harvest/internal/record/listing"
)

// axis is the range of one coordinate.
type axis struct {
	min, max float64
	units    string
	isWhole  bool
}

func (a axis) inDegrees() bool {
	return a.isWhole && (a.units == "" || strings.HasPrefix(strings.ToLower(a.units), "deg"))
}

func (p *parser) readSpace(m *listing.Metadata) {
	positiveDown := strings.EqualFold(p.Attr("", "zpositive"), "down")
	var latitude, longitude axis
	for depth := p.Depth(); p.nextChild(depth); {
		switch {
		case p.is("northsouth"):
			latitude = p.readAxis()
		case p.is("eastwest"):
			longitude = p.readAxis()
		case p.is("updown"):
			if height := p.readAxis(); height.isWhole {
				m.Vertical = &listing.Vertical{Min: height.min, Max: height.max, Units: height.units, PositiveDown: positiveDown}
			}
		case p.is("name"):
			if strings.EqualFold(p.readText(), "global") {
				m.Box = &listing.Box{West: -180, South: -90, East: 180, North: 90}
			}
		}
	}
	// The edge of a global grid's last cell may lie a little beyond the pole.
	if latitude.inDegrees() && longitude.inDegrees() && latitude.min >= -95 && latitude.max <= 95 {
		m.Box = &listing.Box{West: -180, East: 180, South: clampLatitude(latitude.min), North: clampLatitude(latitude.max)}
		if longitude.max-longitude.min < 360 {
			m.Box.West, m.Box.East = wrapLongitude(longitude.min), wrapLongitude(longitude.max)
		}
	}
}

// readAxis reads a start and a size, which may be negative.
func (p *parser) readAxis() (a axis) {
	start, size := math.NaN(), math.NaN()
	for depth := p.Depth(); p.nextChild(depth); {
		switch {
		case p.is("start"):
			start = p.readNumber()
		case p.is("size"):
			size = p.readNumber()
		case p.is("units"):
			a.units = p.readText()
		}
	}
	end := round(start + size)
	a.min, a.max, a.isWhole = min(start, end), max(start, end), !math.IsNaN(end) && !math.IsInf(end, 0)
	return a
}

func (p *parser) readNumber() float64 {
	number, err := strconv.ParseFloat(p.readText(), 64)
	if err != nil {
		return math.NaN()
	}
	return number
}

// round removes the noise of binary arithmetic on decimal numbers.
func round(x float64) float64 { return math.Round(x*1e9) / 1e9 }

func clampLatitude(degrees float64) float64 { return max(-90, min(degrees, 90)) }

func wrapLongitude(degrees float64) float64 { return round(math.Remainder(degrees, 360)) }

// readPeriod reads any two of a start, an end and a duration.
func (p *parser) readPeriod() *listing.Period {
	var start, end, length string
	for depth := p.Depth(); p.nextChild(depth); {
		switch {
		case p.is("start"):
			start = p.readDate()
		case p.is("end"):
			end = p.readDate()
		case p.is("duration"):
			length = p.readText()
		}
	}
	from, hasStart := parseDate(start)
	to, hasEnd := parseDate(end)
	span, hasSpan := parseDuration(length)
	switch {
	case start == present || end == present:
		return &listing.Period{Start: from, Ongoing: true}
	case hasStart && hasEnd:
		return &listing.Period{Start: from, End: to}
	case hasStart && hasSpan:
		return &listing.Period{Start: from, End: span.addTo(from, 1)}
	case hasEnd && hasSpan:
		return &listing.Period{Start: span.addTo(to, -1), End: to}
	}
	return nil
}
