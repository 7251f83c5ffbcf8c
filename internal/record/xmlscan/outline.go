package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"math"
)

// Outline is a well-formed document and where each of its elements lies. It is
// not changed once made.
type Outline struct {
	Data []byte
	// Spaces lists the namespaces that elements use, in order of first use.
	Spaces []string

	places   []place // in document order
	maxDepth int
	weight   int // see elementWeight
}

// place holds the offsets of one element.
type place struct {
	from, to           uint32
	localFrom, localTo uint32 // its name without the prefix
	inside, insideTo   uint32 // what stands between its tags
	next               uint32 // the first place that is not below it
	space              uint32 // an index into Outline.Spaces
}

// Read checks data and outlines it. If data has a fault after its first start
// tag, that tag can still be read from the Root of the outline that is returned.
func Read(data []byte, maxDepth int) (*Outline, error) { return read(data, maxDepth, nil, nil) }

// copied says that the inside of an element of an earlier document stands at an
// offset of a new one, at the same depth and with its prefixes bound as before.
type copied struct {
	at    int
	index uint32
}

// An element takes about as much of a tree as this many attributes, texts or comments.
const elementWeight = 3

// maxWeight keeps the outline and the tree of a document of tiny parts from filling
// the memory. Real ones have over 10 bytes for each unit.
func maxWeight(size int) int { return max(6<<20, size/9) }

// CheckEditable reports a document whose tree, with every element edited, could
// take more than about 1.3 GiB. One over 64 MiB is there by a limit that was raised.
func (o *Outline) CheckEditable() error {
	const maxEditedWeight = 4_500_000
	if o.weight > maxEditedWeight && len(o.Data) <= 64<<20 {
		return errors.New("the XML has more than the limit of 1.5 million elements for an edit or query, with 3 attributes or texts counted as one")
	}
	return nil
}

// outliner builds an Outline.
type outliner struct {
	*Outline
	numbers map[string]uint32 // one more than the index of each of Spaces
}

// read takes copies, which are in order, from the earlier outline unchecked.
func read(data []byte, maxDepth int, earlier *Outline, copies []copied) (*Outline, error) {
	if uint64(len(data)) > math.MaxUint32 {
		return nil, errors.New("the XML is larger than the limit of 4 GiB")
	}
	s := FromBytes(data, maxDepth)
	defer s.Close()
	limit, tags := maxWeight(len(data)), bytes.Count(data, []byte("<"))
	o := outliner{&Outline{Data: data, maxDepth: maxDepth, places: make([]place, 0, min(tags/2+tags/16+8, limit/elementWeight))}, map[string]uint32{}}
	open := make([]int, 0, 32)
	for s.Scan() {
		switch s.kind {
		default:
			o.weight++
		case Start:
			o.weight += elementWeight + len(s.attrs)
			open = append(open, len(o.places))
			o.add(s)
			if len(copies) > 0 && copies[0].at == s.to {
				s.to += o.addCopy(earlier, copies[0])
				copies = copies[1:]
			}
		case End:
			p := &o.places[open[len(open)-1]]
			p.insideTo, p.to, p.next, open = uint32(s.from), uint32(s.to), uint32(len(o.places)), open[:len(open)-1]
		}
		if o.weight > limit {
			return nil, fmt.Errorf("the XML has more than the limit of %d elements for its size, with %d attributes or texts counted as one",
				limit/elementWeight, elementWeight)
		}
	}
	if len(o.places) == 0 {
		return nil, s.Err()
	}
	return o.Outline, s.Err()
}

// add notes the element that has just started.
func (o *outliner) add(s *Scanner) {
	e := &s.open[len(s.open)-1]
	binding := &s.scope.bindings[e.binding]
	if binding.number == 0 {
		binding.number = o.number(binding.space)
	}
	name := s.from + len("<") - e.from
	o.places = append(o.places, place{
		from: uint32(s.from), localFrom: uint32(name + e.local), localTo: uint32(name + e.to), inside: uint32(s.to), space: binding.number - 1,
	})
}

func (o *outliner) number(space string) uint32 {
	if o.numbers[space] == 0 {
		o.Spaces = append(o.Spaces, space)
		o.numbers[space] = uint32(len(o.Spaces))
	}
	return o.numbers[space]
}

// addCopy notes the elements in a copy, and returns its size.
func (o *outliner) addCopy(earlier *Outline, c copied) int {
	outer, first := &earlier.places[c.index], len(o.places)
	shift, renumber := uint32(c.at)-outer.inside, uint32(first)-(c.index+1) // both may wrap around
	o.places = append(o.places, earlier.places[c.index+1:outer.next]...)
	var known [8]struct{ before, now uint32 } // numbers of namespaces, to spare the map
	for i := range o.places[first:] {
		p := &o.places[first+i]
		k := &known[p.space%uint32(len(known))]
		if k.before != p.space+1 {
			k.before, k.now = p.space+1, o.number(earlier.Spaces[p.space])
		}
		*p = place{
			p.from + shift, p.to + shift, p.localFrom + shift, p.localTo + shift,
			p.inside + shift, p.insideTo + shift, p.next + renumber, k.now - 1,
		}
	}
	return int(outer.insideTo - outer.inside)
}

func (o *Outline) local(index uint32) []byte {
	p := &o.places[index]
	return o.Data[p.localFrom:p.localTo]
}

func (o *Outline) name(index uint32) []byte {
	p := &o.places[index]
	return o.Data[p.from+1 : p.localTo]
}

// afterName returns the rest of a start tag.
func (o *Outline) afterName(index uint32) []byte {
	p := &o.places[index]
	return o.Data[p.localTo:p.inside]
}

func (o *Outline) inside(index uint32) []byte {
	p := &o.places[index]
	return o.Data[p.inside:p.insideTo]
}
