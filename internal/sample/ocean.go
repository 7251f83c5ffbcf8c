package sample

import (
	"hash/crc32"
	"strconv"
	"strings"
)

// Box is a geographic extent in degrees.
type Box struct{ West, South, East, North float64 }

// Intersects reports whether the boxes share a point.
func (b Box) Intersects(other Box) bool {
	return b.West <= other.East && other.West <= b.East && b.South <= other.North && other.South <= b.North
}

// A subject is something measured at sea.
type subject struct{ code, title, method, keyword, variable, standardName, units string }

var subjects = [...]subject{
	{"sst", "Sea surface temperature", "Cloud-screened infrared radiances are composited onto a 1 km grid", "Ocean Temperature", "sst", "sea_surface_temperature", "degree_C"},
	{"glider", "Glider temperature and salinity", "Autonomous gliders profile the upper 1000 m every four hours", "Salinity/Density", "psal", "sea_water_practical_salinity", "1"},
	{"waves", "Significant wave height", "A spectral wave model is checked against moored directional buoys", "Ocean Waves", "hs", "sea_surface_wave_significant_height", "m"},
	{"currents", "Surface currents", "Radial velocities from coastal radars are combined into hourly vectors", "Ocean Circulation", "u", "surface_eastward_sea_water_velocity", "m.s-1"},
	{"chlorophyll", "Chlorophyll-a concentration", "Ocean colour is corrected for the atmosphere and averaged over eight days", "Ocean Optics", "chl", "mass_concentration_of_chlorophyll_a_in_sea_water", "mg.m-3"},
	{"tides", "Water level", "Radar tide gauges report six-minute means above chart datum", "Tides", "zeta", "sea_surface_height_above_geoid", "m"},
	{"oxygen", "Dissolved oxygen", "Moored optodes, accurate to ±2 µmol/kg, are calibrated against bottle samples", "Ocean Chemistry", "doxy", "moles_of_oxygen_per_unit_mass_in_sea_water", "umol.kg-1"},
	{"winds", "Ocean surface wind", "Scatterometer passes are blended with buoy anemometers at 10 m", "Ocean Winds", "wspd", "wind_speed", "m.s-1"},
}

type region struct {
	code, name string
	box        Box
}

var regions = [...]region{
	{"maine", "Gulf of Maine", Box{-71, 41.5, -65.5, 45}},
	{"biscay", "Bay of Biscay", Box{-9.5, 43.25, -1, 48}},
	{"hawaii", "Hawaiian Islands", Box{-161, 18, -154, 23}},
	{"tasman", "Tasman Sea", Box{150, -45, 172, -30}},
	{"baltic", "Baltic Sea", Box{10, 53.5, 30, 66}},
	{"agulhas", "Agulhas Bank", Box{18, -37.5, 27, -33.75}},
	{"bengal", "Bay of Bengal", Box{80, 6, 95, 22.5}},
}

var organisations = [...]struct{ name, email string }{
	{"Example Ocean Observatory", "data@ocean.example.org"},
	{"Example Institute of Marine Research", "archive@marine.example.org"},
	{"Example Coast & Shelf Survey", "survey@coast.example.org"},
}

// A story is what a record says about its dataset.
type story struct {
	subject     *subject
	region      *region
	owner, mail string
	firstYear   int
	years       int
}

// storyOf derives a story from a path or an identifier. A key that mentions a
// subject or a region gets it, so that names chosen by hand stay plausible.
func storyOf(key string) story {
	n := int(crc32.ChecksumIEEE([]byte(key)) >> 1)
	pick := func(choices int) int {
		choice := n % choices
		n /= choices
		return choice
	}
	owner := organisations[pick(len(organisations))]
	s := story{
		subject:   &subjects[pick(len(subjects))],
		region:    &regions[pick(len(regions))],
		owner:     owner.name,
		mail:      owner.email,
		firstYear: 2002 + pick(15),
		years:     1 + pick(7),
	}
	for i := range subjects {
		if strings.Contains(key, subjects[i].code) {
			s.subject = &subjects[i]
		}
	}
	for i := range regions {
		if strings.Contains(key, regions[i].code) {
			s.region = &regions[i]
		}
	}
	return s
}

func (s story) title() string { return s.subject.title + ", " + s.region.name }

func (s story) abstract(revision int) string {
	text := s.subject.title + " for the " + s.region.name + ". " + s.subject.method + "."
	if revision != 0 {
		text += " Reprocessed as revision " + strconv.Itoa(revision) + "."
	}
	return text
}

func (s story) begin() string { return strconv.Itoa(s.firstYear) + "-01-01T00:00:00Z" }
func (s story) end() string   { return strconv.Itoa(s.firstYear+s.years) + "-12-31T23:00:00Z" }
