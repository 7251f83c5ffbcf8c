package dap

import (
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/record/cf"
)

// header is a dataset, and how its protocol names each variable in a constraint.
type header struct {
	dataset cf.Dataset
	arrays  map[*cf.Variable]array
	// decodesTwice is set for TDS, which undoes the percent escapes of a DAP4 constraint twice.
	decodesTwice bool
}

// array is a variable as its protocol sees it.
type array struct {
	path   string
	suffix string // follows the path in a constraint
	// group keeps variables out of each other's requests. DAP4 servers disagree
	// on the order in which they send groups.
	group string
	// characters is the length of each string, if DAP4 sends it as characters.
	characters int
	// mayHoldMore is set if the server may have left dimensions out of the header.
	mayHoldMore bool
}

func (h *header) add(v *cf.Variable, a array) {
	if h.arrays == nil {
		h.arrays = map[*cf.Variable]array{}
	}
	h.dataset.Variables, h.arrays[v] = append(h.dataset.Variables, v), a
}

// joinDAP2 gives the variables of a DDS their attributes from a DAS.
func joinDAP2(declarations []*declaration, das *container) *header {
	j := joiner{header: new(header), containers: map[string]*container{}, declared: map[string]bool{}}
	j.index(das, "")
	for _, d := range declarations {
		j.declared[plainName(d.name)] = true
	}
	for _, d := range declarations {
		j.declare(d, "", "", false)
	}
	j.dataset.Attributes = globals(das, j.declared)
	return j.header
}

type joiner struct {
	*header
	containers map[string]*container // by dotted path, whether nested or written so
	declared   map[string]bool       // the names at the top level
}

func (j *joiner) index(c *container, prefix string) {
	for _, child := range c.children {
		if same := j.containers[prefix+child.name]; same != nil {
			same.attributes = append(same.attributes, child.attributes...)
		} else {
			j.containers[prefix+child.name] = child
		}
		if len(prefix)+len(child.name) <= maxPath { // or no variable is within
			j.index(child, prefix+child.name+".")
		}
	}
}

// attributes returns those of the first of paths that has any.
func (j *joiner) attributes(paths ...string) cf.Attributes {
	for _, path := range paths {
		if c := j.containers[plainName(path)]; c != nil && len(c.attributes) > 0 {
			return c.attributes
		}
	}
	return nil
}

// declare adds the variables of d. parent is the dotted path of what holds d,
// and group what its name starts with.
func (j *joiner) declare(d *declaration, parent, group string, inSequence bool) {
	path := parent + escapeDots(d.name)
	add := func(name string, member *declaration, constraint string, attributes cf.Attributes) {
		j.add(&cf.Variable{
			Name: group + name, Type: member.kind, Dimensions: member.dimensions, Attributes: attributes, InSequence: inSequence || member.isRagged,
		}, array{path: constraint})
	}
	switch d.constructor {
	case "":
		add(plainName(d.name), d, path, j.attributes(path))
	case grid:
		for i, member := range d.members {
			name, inner := plainName(member.name), path+"."+escapeDots(member.name)
			if i == 0 {
				add(plainName(d.name), member, inner, j.attributes(path, inner))
			} else if !j.declared[group+name] { // some servers declare a map nowhere else
				j.declared[group+name] = true
				add(name, member, inner, j.attributes(parent+member.name, inner))
			}
		}
	default:
		if d.constructor == structure {
			group += plainName(d.name) + "/"
		}
		for _, member := range d.members {
			j.declare(member, path+".", group, inSequence || d.constructor == sequence || len(d.dimensions) > 0)
		}
	}
}

// escapeDots keeps the dots of a name from being read as those of a path.
func escapeDots(name string) string { return strings.ReplaceAll(name, ".", "%2E") }

// globals returns the attributes that belong to no variable: those outside any
// container, and those in one named like NC_GLOBAL.
func globals(root *container, variables map[string]bool) cf.Attributes {
	all := slices.Clone(root.attributes)
	for _, c := range root.children {
		if strings.HasSuffix(strings.ToLower(c.name), "global") && !variables[c.name] {
			all = append(all, c.attributes...)
		}
	}
	return all
}
