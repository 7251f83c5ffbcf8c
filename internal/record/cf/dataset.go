// Package cf describes a netCDF-like dataset, whatever protocol it came by, and
// finds where and when it lies by the CF and ACDD conventions.
package cf

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Dataset is a file's header. Groups are flattened: their variables have names
// such as "Grid/lon", and their attributes follow the global ones.
type Dataset struct {
	Attributes Attributes
	Variables  []*Variable
}

// Dimensions returns the named dimensions that variables use, in order of first use.
func (d *Dataset) Dimensions() []Dimension {
	var all []Dimension
	seen := map[string]bool{"": true}
	for _, v := range d.Variables {
		for _, dim := range v.Dimensions {
			if !seen[dim.Name] {
				seen[dim.Name] = true
				all = append(all, dim)
			}
		}
	}
	return all
}

// Dimension is an axis of an array. Its name may be empty.
type Dimension struct {
	Name string
	Size int
}

// Variable is an array, or a scalar if it has no dimensions.
type Variable struct {
	Name       string
	Type       Type
	Dimensions []Dimension
	Attributes Attributes
	// InSequence marks a column of a table or a member of an array of
	// structures, whose values cannot be asked for by index.
	InSequence bool
}

// Size returns the number of values, or the largest int if there are more.
func (v *Variable) Size() int {
	size := 1
	for _, dim := range v.Dimensions {
		if dim.Size > 0 && size > math.MaxInt/dim.Size {
			size = math.MaxInt
		} else {
			size *= dim.Size
		}
	}
	return size
}

// Type is how a variable's values are stored.
type Type string

// The types of variable.
const (
	Int8    Type = "int8"
	Uint8   Type = "uint8"
	Int16   Type = "int16"
	Uint16  Type = "uint16"
	Int32   Type = "int32"
	Uint32  Type = "uint32"
	Int64   Type = "int64"
	Uint64  Type = "uint64"
	Float32 Type = "float32"
	Float64 Type = "float64"
	String  Type = "string"
	Opaque  Type = "opaque"
)

// Bytes returns the size of one number of the type, or zero if it is not numeric.
func (t Type) Bytes() int {
	switch t {
	case Int8, Uint8:
		return 1
	case Int16, Uint16:
		return 2
	case Int32, Uint32, Float32:
		return 4
	case Int64, Uint64, Float64:
		return 8
	}
	return 0
}

// Attribute has either strings or numbers.
type Attribute struct {
	Name    string
	Type    Type // may be empty
	Strings []string
	Numbers []float64
}

// Text returns an attribute of one string.
func Text(name, value string) Attribute { return Attribute{Name: name, Strings: []string{value}} }

// Number returns an attribute of numbers.
func Number(name string, values ...float64) Attribute { return Attribute{Name: name, Numbers: values} }

// String returns the values, trimmed and separated by commas.
func (a Attribute) String() string {
	if len(a.Strings) == 1 {
		return strings.TrimSpace(a.Strings[0])
	}
	var values []string
	for _, text := range a.Strings {
		if text = strings.TrimSpace(text); text != "" {
			values = append(values, text)
		}
	}
	for _, number := range a.Numbers {
		format := byte('f')
		if math.Abs(number) >= 1e21 {
			format = 'g'
		}
		values = append(values, strconv.FormatFloat(number, format, -1, 64))
	}
	return strings.Join(values, ", ")
}

// Attributes are in the order of the file. Their methods ignore the case of names.
type Attributes []Attribute

// Text returns the value of the first of names that is not blank.
func (as Attributes) Text(names ...string) string {
	for _, name := range names {
		for _, a := range as {
			if strings.EqualFold(a.Name, name) {
				if text := a.String(); text != "" {
					return text
				}
			}
		}
	}
	return ""
}

// Numbers returns the values of an attribute, also if they are written as text.
func (as Attributes) Numbers(name string) []float64 {
	i := slices.IndexFunc(as, func(a Attribute) bool { return strings.EqualFold(a.Name, name) })
	if i < 0 {
		return nil
	}
	if as[i].Strings == nil {
		return as[i].Numbers
	}
	var numbers []float64
	for _, word := range words(as[i].String()) {
		number, err := strconv.ParseFloat(strings.TrimRight(word, "fF"), 64) // as in CDL: 1.5f
		if err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// Number returns the value of the first of names that is one finite number.
func (as Attributes) Number(names ...string) (float64, bool) {
	for _, name := range names {
		if numbers := as.Numbers(name); len(numbers) == 1 && isFinite(numbers[0]) {
			return numbers[0], true
		}
	}
	return 0, false
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// words splits a list at blanks and commas.
func words(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

// Shortest returns the float64 with the digits that x was written with: 0.1
// rather than 0.10000000149.
func Shortest(x float32) float64 {
	var digits [32]byte
	short, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(x), 'g', -1, 32)), 64) // cannot fail
	return short
}
