package sample

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/record/cf"
)

// escapeDMR leaves control characters as they are, as TDS does.
var escapeDMR = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\n", "&#10;").Replace

func (r *dapReply) dmr(parts []dapPart) {
	r.printf("<?xml version=\"1.0\" encoding=\"%s\"?>\n", map[Dialect]string{DialectTDS: "UTF-8", DialectHyrax: "ISO-8859-1"}[r.dialect])
	r.printf("<Dataset name=\"%s\" dapVersion=\"4.0\" dmrVersion=\"1.0\" xmlns=\"http://xml.opendap.org/ns/DAP/4.0#\">\n", escapeDMR(r.name))
	var used cf.Dataset
	for _, p := range parts {
		used.Variables = append(used.Variables, &p.Variable)
	}
	for _, dim := range used.Dimensions() {
		r.printf("<Dimension name=\"%s\" size=\"%d\"/>\n", escapeDMR(dim.Name), dim.Size)
	}
	for _, p := range parts {
		if r.dialect == DialectTDS && p.Size() == 0 {
			continue
		}
		r.printf("<%s name=\"%s\">\n", dapType(p.Type), escapeDMR(p.Name))
		for i, dim := range p.Dimensions {
			if p.slices[i].Count == dim.Size {
				r.printf("<Dim name=\"/%s\"/>\n", escapeDMR(dim.Name))
			} else {
				r.printf("<Dim size=\"%d\"/>\n", p.slices[i].Count)
			}
		}
		r.dmrAttributes(p.Attributes)
		r.printf("</%s>\n", dapType(p.Type))
	}
	if r.dialect == DialectHyrax {
		r.printf("<Attribute name=\"NC_GLOBAL\" type=\"Container\">\n")
		r.dmrAttributes(r.Attributes)
		r.printf("</Attribute>\n")
	} else {
		r.dmrAttributes(append(slices.Clip(r.Attributes), cf.Attribute{Name: "_DAP4_Little_Endian", Type: cf.Uint8, Numbers: []float64{1}}))
	}
	r.printf("</Dataset>\r\n")
}

func (r *dapReply) dmrAttributes(attributes cf.Attributes) {
	format := `<Value value="%s"/>`
	if r.dialect == DialectHyrax {
		format = "<Value>%s</Value>"
	}
	for _, a := range attributes {
		kind, values := r.attributeValues(a)
		r.printf("<Attribute name=\"%s\" type=\"%s\">", escapeDMR(a.Name), dapType(kind))
		for _, value := range values {
			r.printf(format, escapeDMR(value))
		}
		r.printf("</Attribute>\n")
	}
}

func (r *dapReply) dap(parts []dapPart) {
	const last, littleEndian, chunkSize = 1, 4, 65535
	header := dapReply{DAPDataset: r.DAPDataset, dialect: r.dialect, name: r.name}
	header.dmr(parts)
	chunk := func(flags int, content []byte) {
		if r.Len() == 0 || r.dialect == DialectHyrax { // TDS gives the byte order only once
			flags |= littleEndian
		}
		r.Write(binary.BigEndian.AppendUint32(nil, uint32(flags<<24|len(content))))
		r.Write(content)
	}
	chunk(0, header.Bytes())
	var data []byte
	for _, p := range parts {
		start := len(data)
		data = p.appendValues(data, binary.LittleEndian, 1)
		if r.dialect == DialectHyrax {
			data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data[start:]))
			continue
		}
		for values, next := slices.Clone(data[start:]), (start/chunkSize+1)*chunkSize; next < len(data); next += chunkSize {
			copy(data[next:], values) // TDS 5.7 starts a variable again in each chunk
		}
	}
	for content := range slices.Chunk(data, chunkSize) {
		chunk(0, content)
	}
	chunk(last, nil)
}
