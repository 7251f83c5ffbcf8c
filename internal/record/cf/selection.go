package cf

import (
	"math"
	"slices"
)

// The limits on what is read. Past them a coordinate is sampled at even steps,
// with the first and last index of every dimension.
const (
	// MaxValues is the limit for one coordinate.
	MaxValues = 250_000
	// MaxAxisValues is the limit for one that is named after its dimension,
	// while its values are in order and so have their extremes at the ends.
	MaxAxisValues = 10_000
	// MaxTotalValues is the usual limit for all the large coordinates of a dataset.
	MaxTotalValues = 1_000_000
)

// Slice picks indexes of one dimension.
type Slice struct{ Start, Stride, Count int }

// Selection is a part of a variable, with a slice for each dimension.
type Selection struct {
	Variable *Variable
	Slices   []Slice
}

// Size returns the number of values selected.
func (s Selection) Size() int {
	size := 1
	for _, slice := range s.Slices {
		size *= slice.Count
	}
	return size
}

// Values are those of a selection as they are stored, with the last dimension
// varying fastest. They are either numbers or strings.
type Values struct {
	Numbers []float64
	Strings []string
}

// Reader returns the values of each selection, or none for one that can never
// be had. A variable may be in several.
type Reader func([]Selection) ([]Values, error)

// sample is what is known of a variable's values. Numbers are unpacked, and NaN where missing.
type sample struct {
	Values
	partial bool
}

// readSamples reads variables within the limits, as a rule in one call of read.
func readSamples(variables []*Variable, total int, read Reader) (map[*Variable]sample, error) {
	large := 0
	for _, v := range variables {
		if v.Size() > MaxAxisValues && !v.IsAxis() {
			large++
		}
	}
	limit := min(MaxValues, total/max(large, 1))
	samples := map[*Variable]sample{}
	err := readInto(samples, variables, read, func(v *Variable) []Selection {
		if v.IsAxis() {
			return selectAxis(v)
		}
		return selectWithin(v, limit)
	})
	if err != nil {
		return nil, err
	}
	unordered := slices.DeleteFunc(slices.Clone(variables), func(v *Variable) bool {
		return !v.IsAxis() || !samples[v].partial || isMonotonic(samples[v].Numbers)
	})
	return samples, readInto(samples, unordered, read, func(v *Variable) []Selection { return selectWithin(v, limit) })
}

func readInto(samples map[*Variable]sample, variables []*Variable, read Reader, choose func(*Variable) []Selection) error {
	var selections []Selection
	for _, v := range variables {
		selections = append(selections, choose(v)...)
		delete(samples, v)
	}
	if len(selections) == 0 {
		return nil
	}
	all, err := read(selections)
	if err != nil {
		return err
	}
	for i, selection := range selections {
		v, s := selection.Variable, samples[selection.Variable]
		s.Numbers, s.Strings = append(s.Numbers, v.unpack(all[i].Numbers)...), append(s.Strings, all[i].Strings...)
		s.partial = len(s.Numbers)+len(s.Strings) < v.Size()
		samples[v] = s
	}
	return nil
}

// selectAxis selects an axis with a stride that ends on its last value.
func selectAxis(v *Variable) []Selection {
	last := v.Size() - 1
	steps := min(last, MaxAxisValues-1)
	for steps > 0 && last%steps != 0 {
		steps--
	}
	return []Selection{{v, []Slice{{Stride: max(last/max(steps, 1), 1), Count: steps + 1}}}}
}

// selectWithin selects about limit values at most. Where a stride misses the
// last index of a dimension, that index takes selections of its own.
func selectWithin(v *Variable, limit int) []Selection {
	counts := make([]int, len(v.Dimensions))
	for i, dim := range v.Dimensions {
		counts[i] = min(dim.Size, limit)
	}
	for product(counts) > float64(limit) {
		longest := slices.Index(counts, slices.Max(counts))
		counts[longest] = counts[longest] * 9 / 10
	}
	selections := []Selection{{Variable: v}}
	for i, dim := range v.Dimensions {
		var longer []Selection
		for _, slice := range spread(dim.Size, max(counts[i], 2)) {
			for _, s := range selections {
				longer = append(longer, Selection{v, append(slices.Clone(s.Slices), slice)})
			}
		}
		selections = longer
	}
	return selections
}

func product(counts []int) float64 {
	p := 1.0
	for _, count := range counts {
		p *= float64(count)
	}
	return p
}

// spread picks up to count of size indexes, the first and last among them. It
// settles for half as many if one slice then does.
func spread(size, count int) []Slice {
	if size <= count {
		return []Slice{{Stride: 1, Count: size}}
	}
	last := size - 1
	for steps := count - 1; steps >= count/2; steps-- {
		if last%steps == 0 {
			return []Slice{{Stride: last / steps, Count: steps + 1}}
		}
	}
	stride := last/(count-1) + 1
	return []Slice{{Stride: stride, Count: (last-1)/stride + 1}, {Start: last, Stride: 1, Count: 1}}
}

// isMonotonic reports whether numbers rise or fall throughout, with none missing.
func isMonotonic(numbers []float64) bool {
	rises, falls := true, true
	for i := 1; i < len(numbers); i++ {
		rises, falls = rises && numbers[i] > numbers[i-1], falls && numbers[i] < numbers[i-1]
	}
	return rises || falls
}

// extremes returns the least and greatest of numbers that are not NaN.
func extremes(numbers []float64) (low, high float64, ok bool) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, x := range numbers {
		if !math.IsNaN(x) {
			low, high = min(low, x), max(high, x)
		}
	}
	return low, high, low <= high
}
