package dap

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/cf"
)

// piece is a selection, or a part of it, and its place among those asked for.
type piece struct {
	cf.Selection
	index int
}

// reader returns a reader that gets values, by path, with request. That returns
// nil for values that can never be had. maxBytes, unless zero, limits the values of one request.
func (h *header) reader(maxBytes int, request func([]cf.Selection) (map[string]cf.Values, error)) cf.Reader {
	return func(selections []cf.Selection) ([]cf.Values, error) {
		all := make([]cf.Values, len(selections))
		for _, batch := range h.batches(selections, maxBytes) {
			var asked []cf.Selection
			for _, p := range batch {
				asked = append(asked, p.Selection)
			}
			reply, err := request(asked)
			if err != nil {
				return nil, err
			} else if reply == nil {
				continue
			}
			for _, p := range batch {
				values, err := h.find(reply, p.Selection)
				if err != nil {
					return nil, err
				}
				whole := &all[p.index]
				whole.Numbers, whole.Strings = append(whole.Numbers, values.Numbers...), append(whole.Strings, values.Strings...)
			}
		}
		return all, nil
	}
}

// batches divides selections among requests, keeping the pieces of each in
// order. A request can name a variable only once.
func (h *header) batches(selections []cf.Selection, maxBytes int) (batches [][]piece) {
	fits := func(batch []piece, s cf.Selection) bool {
		bytes := s.Size() * h.valueSize(s.Variable)
		for _, other := range batch {
			if other.Variable == s.Variable || h.arrays[other.Variable].group != h.arrays[s.Variable].group {
				return false
			}
			bytes += other.Size() * h.valueSize(other.Variable)
		}
		return maxBytes == 0 || bytes <= maxBytes
	}
	for i, whole := range selections {
		next := 0
		for _, s := range split(whole, cmp.Or(maxBytes/h.valueSize(whole.Variable), whole.Size())) {
			for next < len(batches) && !fits(batches[next], s) {
				next++
			}
			if next == len(batches) {
				batches = append(batches, nil)
			}
			batches[next] = append(batches[next], piece{s, i})
		}
	}
	return batches
}

// valueSize returns the bytes that one value takes in a DAP4 reply. Strings are
// read only if they are dates.
func (h *header) valueSize(v *cf.Variable) int {
	const longDate = 64
	return cmp.Or(v.Type.Bytes(), h.arrays[v].characters, longDate)
}

// split cuts s into consecutive parts of at most limit values.
func split(s cf.Selection, limit int) (parts []cf.Selection) {
	if s.Size() <= limit {
		return []cf.Selection{s}
	}
	outer := slices.IndexFunc(s.Slices, func(slice cf.Slice) bool { return slice.Count > 1 })
	whole := s.Slices[outer]
	rows := max(limit/(s.Size()/whole.Count), 1)
	for done := 0; done < whole.Count; done += rows {
		part := cf.Selection{Variable: s.Variable, Slices: slices.Clone(s.Slices)}
		part.Slices[outer] = cf.Slice{Start: whole.Start + done*whole.Stride, Stride: whole.Stride, Count: min(rows, whole.Count-done)}
		parts = append(parts, split(part, limit)...)
	}
	return parts
}

// constraint writes selections for a query. Everything is escaped, as Tomcat
// refuses raw brackets.
func (h *header) constraint(selections []cf.Selection, separator string) string {
	var parts []string
	for _, s := range selections {
		a := h.arrays[s.Variable]
		clause := a.path + a.suffix
		if h.decodesTwice {
			clause = fetch.Escape(clause, "%+&#[]")
		}
		if s.Size() < s.Variable.Size() {
			for _, slice := range s.Slices {
				clause += fmt.Sprintf("[%d:%d:%d]", slice.Start, slice.Stride, slice.Start+(slice.Count-1)*slice.Stride)
			}
			if a.characters > 0 {
				clause += fmt.Sprintf("[0:1:%d]", a.characters-1)
			}
		}
		parts = append(parts, strings.ReplaceAll(url.QueryEscape(clause), "+", "%20"))
	}
	return strings.Join(parts, separator)
}

// find returns the values of s from a reply.
func (h *header) find(reply map[string]cf.Values, s cf.Selection) (cf.Values, error) {
	a := h.arrays[s.Variable]
	// Some servers send the member of a Grid without the Grid around it.
	for _, key := range []string{a.path, plainName(a.path), s.Variable.Name} {
		if values, sent := reply[key]; sent {
			if got := len(values.Numbers) + len(values.Strings); got < s.Size() || got > s.Size() && !a.mayHoldMore {
				return values, fmt.Errorf("the server sent %d values of %q instead of %d", got, s.Variable.Name, s.Size())
			}
			return values, nil
		}
	}
	return cf.Values{}, fmt.Errorf("the server left %q out of its reply", s.Variable.Name)
}
