package dap

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/record/cf"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

// parseDMR reads the header of a DAP4 dataset.
func parseDMR(body []byte) (*header, error) {
	// Servers declare one encoding and pass on the file's bytes, control characters included.
	text := strings.TrimSpace(cleanText(string(body)))
	if strings.HasPrefix(text, "<?xml") {
		_, text, _ = strings.Cut(text, "?>")
	}
	p := dmrParser{Scanner: xmlscan.New(strings.NewReader(text), maxDepth), header: new(header), sizes: map[string]int{}, enumerations: map[string]cf.Type{}}
	defer p.Close()
	if p.nextChild() {
		if string(p.Local()) != "Dataset" {
			return nil, notA(body, "a DMR")
		}
		p.dataset.Attributes = p.group("")
		p.decodesTwice = p.dataset.Attributes.Text("_DAP4_Little_Endian") != ""
		p.nextChild() // to the end of the document
	}
	if p.Err() != nil {
		return nil, reply.Explain(body, "a DMR", p.Err())
	}
	return p.header, p.err
}

type dmrParser struct {
	*xmlscan.Scanner
	*header
	sizes        map[string]int // of the dimensions, by path
	enumerations map[string]cf.Type
	err          error
}

// nextChild moves to the next start tag, or past the current element's end.
// The caller reads each child to its end.
func (p *dmrParser) nextChild() bool {
	for p.err == nil && p.Scan() && p.Kind() != xmlscan.End {
		if p.Kind() == xmlscan.Start {
			return true
		}
	}
	return false
}

// text reads to the end of the current element.
func (p *dmrParser) text() string {
	var text []byte
	for depth := p.Depth(); p.Scan() && (p.Kind() != xmlscan.End || p.Depth() > depth); {
		if p.Kind() == xmlscan.Text || p.Kind() == xmlscan.CData {
			text = p.AppendText(text)
		}
	}
	return string(text)
}

// group reads a group's content, and returns its attributes, then those of its
// subgroups. path is empty, or ends in a slash.
func (p *dmrParser) group(path string) cf.Attributes {
	p.checkLimits(path)
	var own container
	var inner cf.Attributes
	for p.nextChild() {
		switch name := p.Attr("", "name"); string(p.Local()) {
		case "Group":
			inner = append(inner, p.group(path+name+"/")...)
		case "Attribute":
			p.attribute(&own)
		case "Dimension":
			p.checkLimits(name)
			p.sizes[path+name] = p.size()
			p.text()
		case "Enumeration":
			p.enumerations["/"+path+name] = types[strings.ToLower(cmp.Or(p.Attr("", "basetype"), "Int32"))]
			p.text()
		default:
			p.variable(path, path, false)
		}
	}
	return append(globals(&own, nil), inner...)
}

func (p *dmrParser) checkLimits(path string) {
	if len(path) > maxPath {
		p.err = errTooLong
	} else if len(p.arrays)+len(p.sizes) > maxVariables {
		p.err = errTooMany
	}
}

func (p *dmrParser) size() int {
	size, err := strconv.Atoi(p.Attr("", "size"))
	if err != nil || size < 0 {
		p.err = cmp.Or(p.err, fmt.Errorf("the DMR has %.40q in place of a size", p.Attr("", "size")))
	}
	return max(size, 0)
}

// special are the characters of a name that need a backslash in a constraint.
var special = regexp.MustCompile(`[\\./\[\]{};|,:=<>!~" ]`)

// variable reads a variable, or the members of a structure or sequence.
func (p *dmrParser) variable(group, prefix string, inSequence bool) {
	element, name := strings.ToLower(string(p.Local())), p.Attr("", "name")
	v := &cf.Variable{Name: prefix + name, Type: types[element], InSequence: inSequence}
	p.checkLimits(v.Name)
	if element == "enum" {
		v.Type = cmp.Or(p.enumerations[p.Attr("", "enum")], cf.Opaque)
	}
	var own container
	for p.nextChild() {
		switch child := string(p.Local()); {
		case child == "Attribute":
			p.attribute(&own)
		case child == "Dim":
			v.Dimensions = append(v.Dimensions, p.dimension(group))
			p.text()
		case element == structure || element == sequence:
			p.variable(group, v.Name+"/", true)
		default:
			p.text()
		}
	}
	if v.Type == "" {
		return
	}
	v.Attributes = own.attributes
	a := array{group: group}
	for part := range strings.SplitSeq(v.Name, "/") {
		a.path += "/" + special.ReplaceAllString(part, `\$0`)
	}
	if element == "char" { // as DAP2 has it: strings, with one dimension fewer
		a.characters = 1
		if last := len(v.Dimensions) - 1; last >= 0 {
			a.characters, v.Dimensions = v.Dimensions[last].Size, slices.Clip(v.Dimensions[:last])
		}
	}
	p.add(v, a)
}

func (p *dmrParser) dimension(group string) cf.Dimension {
	name := strings.ReplaceAll(p.Attr("", "name"), `\`, "")
	if name == "" {
		return cf.Dimension{Size: p.size()}
	}
	for _, path := range []string{group + name, strings.TrimPrefix(name, "/")} {
		if size, declared := p.sizes[path]; declared {
			return cf.Dimension{Name: path, Size: size}
		}
	}
	p.err = cmp.Or(p.err, fmt.Errorf("the DMR does not declare the dimension %.80q", name))
	return cf.Dimension{}
}

func (p *dmrParser) attribute(parent *container) {
	name, kind := p.Attr("", "name"), p.Attr("", "type")
	var values []string
	if value := p.Attr("", "value"); value != "" {
		values = append(values, value)
	}
	inner := &container{name: name}
	for p.nextChild() {
		if string(p.Local()) == "Attribute" {
			p.attribute(inner)
		} else {
			value := p.Attr("", "value")
			values = append(values, value+p.text())
		}
	}
	switch {
	case kind == "Container":
		parent.children = append(parent.children, inner)
	case kind == "Char":
		values = []string{strings.Join(values, "")}
		fallthrough
	default:
		parent.attributes = append(parent.attributes, withValues(cf.Attribute{Name: name, Type: types[strings.ToLower(kind)]}, values))
	}
}
