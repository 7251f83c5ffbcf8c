package sample

import (
	"encoding/binary"
	"fmt"
	"net/url"
	"strings"

	"github.com/harvest/harvest/internal/record/cf"
)

func dap2Name(name string) string { return strings.ReplaceAll(url.PathEscape(name), ".", "%2E") }

func dap2Type(t cf.Type) string {
	if t.Bytes() == 1 {
		return "Byte"
	}
	return dapType(t)
}

func (r *dapReply) das() {
	r.printf("Attributes {\n")
	if r.dialect == DialectPydap {
		r.dasEntries(r.Attributes, "    ")
	}
	container := func(name string, attributes cf.Attributes) {
		r.printf("    %s {\n", name)
		r.dasEntries(attributes, "        ")
		r.printf("    }\n")
	}
	for _, v := range r.Variables {
		if v.Type == cf.Int8 { // DAP2's bytes have no sign
			v.Attributes = append(cf.Attributes{cf.Text("_Unsigned", "false")}, v.Attributes...)
		}
		container(dap2Name(v.Name), v.Attributes)
	}
	if r.dialect != DialectPydap {
		container("NC_GLOBAL", r.Attributes)
	}
	r.printf("}\n")
}

func (r *dapReply) dasEntries(attributes cf.Attributes, indent string) {
	for _, a := range attributes {
		kind, values := r.attributeValues(a)
		r.printf("%s%s %s ", indent, dap2Type(kind), dap2Name(a.Name))
		for i, value := range values {
			if i > 0 {
				r.printf(", ")
			}
			if kind == cf.String {
				r.quote(value)
			} else {
				r.WriteString(value)
			}
		}
		r.printf(";\n")
	}
}

func (r *dapReply) quote(text string) {
	r.WriteByte('"')
	for _, c := range []byte(text) {
		switch {
		case r.dialect != DialectPydap && (c == '"' || c == '\\'):
			r.printf(`\%c`, c)
		case r.dialect == DialectHyrax && (c < ' ' || c > '~'):
			r.printf(`\%03o`, c)
		default:
			r.WriteByte(c)
		}
	}
	r.WriteByte('"')
}

// maps returns the coordinates that make a part a Grid, or nil if it is none.
func (r *dapReply) maps(p dapPart) (maps []dapPart) {
	for i, dim := range p.Dimensions {
		axis := r.variable(dim.Name)
		if axis == nil || axis == p.DAPVariable || len(axis.Dimensions) != 1 || p.grid != "" || r.dialect == DialectPydap {
			return nil
		}
		maps = append(maps, dapPart{DAPVariable: axis, slices: p.slices[i : i+1]})
	}
	return maps
}

func (r *dapReply) dds(parts []dapPart) {
	r.printf("Dataset {\n")
	for _, p := range parts {
		if maps := r.maps(p); maps != nil {
			r.printf("    Grid {\n     ARRAY:\n        %s     MAPS:\n", p.declaration())
			for _, m := range maps {
				r.printf("        %s", m.declaration())
			}
			r.printf("    } %s;\n", dap2Name(p.Name))
		} else if p.grid != "" {
			r.printf("    Structure {\n        %s    } %s;\n", p.declaration(), p.grid)
		} else {
			r.printf("    %s", p.declaration())
		}
	}
	r.printf("} %s;\n", dap2Name(r.name))
}

func (p dapPart) declaration() string {
	text := dap2Type(p.Type) + " " + dap2Name(p.Name)
	for i, s := range p.slices {
		text += fmt.Sprintf("[%s = %d]", dap2Name(p.Dimensions[i].Name), s.Count)
	}
	return text + ";\n"
}

func (r *dapReply) dods(parts []dapPart) {
	r.dds(parts)
	r.printf("\nData:\n")
	for _, p := range parts {
		if len(p.slices) == 0 && !p.hasSubscript && r.breakAt == 0 {
			r.breakAt = r.Len()
		}
		r.xdr(p)
		for _, m := range r.maps(p) {
			r.xdr(m)
		}
	}
}

func (r *dapReply) xdr(p dapPart) {
	var data []byte
	width := 4
	if len(p.slices) > 0 {
		count := uint32(cf.Selection{Slices: p.slices}.Size())
		data = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(data, count), count)
		if p.Type.Bytes() == 1 {
			width = 1
		}
	}
	data = p.appendValues(data, binary.BigEndian, width)
	r.Write(append(data, make([]byte, -len(data)&3)...))
}
