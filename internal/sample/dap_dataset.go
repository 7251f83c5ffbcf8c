package sample

import (
	"math"
	"slices"
	"time"

	"github.com/harvest/harvest/internal/record/cf"
)

// DAPDataset is a netCDF file that a [DAP] server offers.
type DAPDataset struct {
	Attributes cf.Attributes
	Variables  []DAPVariable
}

// DAPVariable is a numeric variable whose values are made when they are asked for.
type DAPVariable struct {
	cf.Variable
	// Value returns the stored value at an index, with the last dimension varying fastest.
	Value func(index int) float64
}

// DAPAxis returns a coordinate of size values at even steps from first to last.
func DAPAxis(name, units string, first, last float64, size int) DAPVariable {
	return DAPVariable{
		cf.Variable{Name: name, Type: cf.Float64, Dimensions: []cf.Dimension{{Name: name, Size: size}}, Attributes: cf.Attributes{cf.Text("units", units)}},
		func(i int) float64 { return first + (last-first)*float64(i)/float64(max(size-1, 1)) },
	}
}

// DAPGrid returns daily temperatures at about every half degree, with cell
// centres on the edges of box.
func DAPGrid(attributes cf.Attributes, box cf.Box, start time.Time, days int) *DAPDataset {
	if box.East < box.West {
		box.East += 360
	}
	size := func(span float64) int { return int(math.Ceil(2*span)) + 1 }
	first := float64(start.Unix()) / 86400
	axes := []DAPVariable{
		DAPAxis("time", "days since 1970-01-01 00:00:00", first, first+float64(days-1), days),
		DAPAxis("lat", "degrees_north", box.South, box.North, size(box.North-box.South)),
		DAPAxis("lon", "degrees_east", box.West, box.East, size(box.East-box.West)),
	}
	return &DAPDataset{attributes, append(axes, DAPVariable{
		cf.Variable{
			Name: "sst", Type: cf.Float32, Dimensions: slices.Concat(axes[0].Dimensions, axes[1].Dimensions, axes[2].Dimensions),
			Attributes: cf.Attributes{
				cf.Text("standard_name", "sea_surface_temperature"), cf.Text("long_name", "Sea surface temperature"), cf.Text("units", "degree_C"),
			},
		},
		func(i int) float64 { return 15 + float64(i%40)/8 },
	})}
}

func (d *DAPDataset) variable(name string) *DAPVariable {
	if i := slices.IndexFunc(d.Variables, func(v DAPVariable) bool { return v.Name == name }); i >= 0 {
		return &d.Variables[i]
	}
	return nil
}

func isInt64(v DAPVariable) bool { return v.Type == cf.Int64 || v.Type == cf.Uint64 }
