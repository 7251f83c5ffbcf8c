package dap

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/record/cf"
)

// describe finds the extent, with request to get the values of a batch by path.
func (h *header) describe(protocol string, request func([]cf.Selection) (map[string]cf.Values, error)) (*Description, error) {
	extent, err := h.dataset.Extent(func(selections []cf.Selection) ([]cf.Values, error) {
		all := make([]cf.Values, len(selections))
		for _, indexes := range h.batches(selections) {
			var batch []cf.Selection
			for _, i := range indexes {
				batch = append(batch, selections[i])
			}
			reply, err := request(batch)
			if err != nil {
				return nil, err
			}
			for _, i := range indexes {
				if all[i], err = h.find(reply, selections[i]); err != nil {
					return nil, err
				}
			}
		}
		return all, nil
	})
	if err != nil {
		return nil, err
	}
	return &Description{Dataset: &h.dataset, Extent: extent, Protocol: protocol}, nil
}

// batches divides selections among requests, by index. A request can name a
// variable only once. It also keeps to one DAP4 group, since servers disagree
// on the order in which they send groups.
func (h *header) batches(selections []cf.Selection) (batches [][]int) {
	for i, s := range selections {
		fits := slices.IndexFunc(batches, func(batch []int) bool {
			return !slices.ContainsFunc(batch, func(j int) bool {
				other := selections[j].Variable
				return other == s.Variable || h.arrays[other].group != h.arrays[s.Variable].group
			})
		})
		if fits < 0 {
			batches = append(batches, []int{i})
		} else {
			batches[fits] = append(batches[fits], i)
		}
	}
	return batches
}

// constraint writes selections for a query. Everything is escaped, as Tomcat
// refuses raw brackets.
func (h *header) constraint(selections []cf.Selection, separator string) string {
	var parts []string
	for _, s := range selections {
		a := h.arrays[s.Variable]
		if s.Size() < s.Variable.Size() {
			a.path += subscripts(s.Slices)
			if a.characters > 0 {
				a.path += subscripts([]cf.Slice{{Stride: 1, Count: a.characters}})
			}
		}
		parts = append(parts, strings.ReplaceAll(url.QueryEscape(a.path), "+", "%20"))
	}
	return strings.Join(parts, separator)
}

// find returns the values of s from a reply.
func (h *header) find(reply map[string]cf.Values, s cf.Selection) (cf.Values, error) {
	path := h.arrays[s.Variable].path
	// Some servers send the member of a Grid without the Grid around it.
	for _, key := range []string{path, plainName(path), s.Variable.Name} {
		if values, sent := reply[key]; sent {
			if got := len(values.Numbers) + len(values.Strings); got != s.Size() {
				return values, fmt.Errorf("the server sent %d values of %q instead of %d", got, s.Variable.Name, s.Size())
			}
			return values, nil
		}
	}
	return cf.Values{}, fmt.Errorf("the server left %q out of its reply", s.Variable.Name)
}
