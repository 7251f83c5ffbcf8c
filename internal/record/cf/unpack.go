package cf

import (
	"math"
	"slices"
	"strings"
)

// defaultFills are what netCDF leaves where nothing was written. Bytes have
// none, and those of floating-point types are past hugeValue.
var defaultFills = map[Type]float64{
	Int16: -32767, Uint16: 65535, Int32: -2147483647, Uint32: 4294967295,
	Int64: -9223372036854775806, Uint64: 18446744073709551614,
}

// hugeValue is more than any coordinate, even in nanoseconds.
const hugeValue = 1e19

// unpack turns stored numbers into what they stand for, and missing ones into NaN.
func (v *Variable) unpack(stored []float64) []float64 {
	scale, isScaled := v.Attributes.Number("scale_factor")
	if !isScaled || scale == 0 {
		scale = 1
	}
	offset, _ := v.Attributes.Number("add_offset")
	signed := v.signedness()
	var fills []float64
	for _, fill := range slices.Concat(v.Attributes.Numbers("_FillValue"), v.Attributes.Numbers("missing_value")) {
		if isFinite(fill) {
			fills = append(fills, signed(fill))
		}
	}
	defaultFill, hasDefault := defaultFills[v.Type]
	low, high, rangeIsUnpacked := v.validRange(signed)

	numbers := make([]float64, len(stored))
	for i, raw := range stored {
		x := signed(raw)
		numbers[i] = x*scale + offset
		// pydap rounds attributes to six digits.
		isFill := slices.ContainsFunc(fills, func(fill float64) bool { return math.Abs(x-fill) <= 5e-6*math.Abs(fill) })
		if rangeIsUnpacked {
			x = numbers[i]
		}
		if isFill || hasDefault && raw == defaultFill || x < low || x > high || !(math.Abs(numbers[i]) < hugeValue) {
			numbers[i] = math.NaN()
		}
	}
	return numbers
}

// signedness returns the correction for an integer whose _Unsigned attribute overrules its type.
func (v *Variable) signedness() func(float64) float64 {
	span := math.Ldexp(1, 8*v.Type.Bytes())
	switch unsigned := strings.ToLower(v.Attributes.Text("_Unsigned")); {
	case unsigned == "true" && v.Type.isInteger():
		return func(x float64) float64 { return x - span*min(math.Floor(x/span), 0) }
	case unsigned == "false" && v.Type.isInteger():
		return func(x float64) float64 { return x - span*max(math.Round(x/span), 0) }
	}
	return func(x float64) float64 { return x }
}

func (t Type) isInteger() bool { return t.Bytes() > 0 && t != Float32 && t != Float64 }

// validRange returns the bounds of valid values. They apply to stored values,
// unless they are floating-point and the values are packed integers.
func (v *Variable) validRange(signed func(float64) float64) (low, high float64, isUnpacked bool) {
	low, high = math.Inf(-1), math.Inf(1)
	isUnpacked = v.Type.isInteger() && slices.ContainsFunc(v.Attributes, func(a Attribute) bool {
		return strings.HasPrefix(a.Name, "valid_") && (a.Type == Float32 || a.Type == Float64)
	})
	if isUnpacked {
		signed = func(x float64) float64 { return x }
	}
	if x, ok := v.Attributes.Number("valid_min"); ok {
		low = signed(x)
	}
	if x, ok := v.Attributes.Number("valid_max"); ok {
		high = signed(x)
	}
	if both := v.Attributes.Numbers("valid_range"); len(both) == 2 {
		low, high = signed(both[0]), signed(both[1])
	}
	if low > high { // as for an axis that descends
		low, high = high, low
	}
	if !v.Type.isInteger() { // a bound may have fewer digits than the value that it was taken from
		low, high = low-5e-6*math.Abs(low), high+5e-6*math.Abs(high)
	}
	return low, high, isUnpacked
}

// tidy removes the noise of float32 and of arithmetic from a coordinate.
func tidy(x float64) float64 {
	if float64(float32(x)) == x {
		x = Shortest(float32(x))
	}
	return math.Round(x*1e6)/1e6 + 0 // adding 0 makes -0 plain
}
