package sample

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/harvest/harvest/internal/record/cf"
)

// Dialect is the software that a [DAP] server imitates.
type Dialect int

const (
	// DialectTDS refuses DAP2 for a file with an Int64, DAP2 values for one with
	// an empty dimension, and raw brackets in any query. It garbles DAP4 values
	// past the first chunk.
	DialectTDS Dialect = iota
	// DialectHyrax hides Int64 variables from DAP2, escapes text in octal, and
	// adds checksums to DAP4 values.
	DialectHyrax
	// DialectPydap has no DAP4 and no Grids, escapes nothing in text, rounds
	// attributes to six digits, and answers in the order asked. It breaks off
	// its reply at text that is not ASCII, and at a scalar without a subscript.
	DialectPydap
)

// DAP is an OPeNDAP server. It answers a dataset's path followed by .das, .dds
// and .dods for DAP2, and by .dmr, .dmr.xml and .dap for DAP4.
type DAP struct {
	// Dataset returns nil for a path, which has no leading slash, that has none.
	Dataset func(path string) *DAPDataset
	Dialect Dialect
}

var dapSuffix = regexp.MustCompile(`\.(das|dds|dods|dmr|dmr\.xml|dap)$`)

func (s DAP) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	suffix := dapSuffix.FindString(r.URL.Path)
	reply := dapReply{dialect: s.Dialect, name: strings.TrimPrefix(strings.TrimSuffix(r.URL.Path, suffix), "/")}
	reply.DAPDataset = s.Dataset(reply.name)
	isDAP4 := suffix == ".dap" || strings.HasPrefix(suffix, ".dmr")
	fail := func(status int, message string) {
		w.WriteHeader(status)
		if isDAP4 {
			fmt.Fprintf(w, "<Error httpcode=\"%d\"><Message>%s</Message></Error>\n", status, escapeDMR(message))
		} else {
			fmt.Fprintf(w, "Error {\n    code = %d;\n    message = %q;\n};\n", status, message)
		}
	}
	switch isTDS := s.Dialect == DialectTDS; {
	case isTDS && strings.ContainsAny(r.URL.RawQuery, "[]"):
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, "<!doctype html><html><title>HTTP Status 400 – Bad Request</title></html>")
	case reply.DAPDataset == nil:
		fail(http.StatusNotFound, "FileNotFound: No such file or directory")
	case suffix == "" || isDAP4 && s.Dialect == DialectPydap:
		fail(http.StatusBadRequest, "Unrecognized request")
	case isTDS && !isDAP4 && slices.ContainsFunc(reply.Variables, isInt64):
		fail(http.StatusInternalServerError, "NcDDS Variable data type = long")
	case isTDS && suffix == ".dods" && slices.ContainsFunc(reply.Variables, func(v DAPVariable) bool { return v.Size() == 0 }):
		w.WriteHeader(http.StatusInternalServerError)
	default:
		if err := reply.write(suffix, r.URL.RawQuery, isDAP4); err != nil {
			fail(http.StatusBadRequest, err.Error())
			return
		}
		w.Header().Set("XDODS-Server", "opendap/3.7")
		w.Header().Set("Content-Length", strconv.Itoa(reply.Len()))
		if s.Dialect == DialectPydap {
			w.Header().Set("XDODS-Server", "pydap/3.5.9")
			if at := bytes.IndexFunc(reply.Bytes(), func(c rune) bool { return c > unicode.MaxASCII }); suffix == ".das" && at >= 0 {
				reply.breakAt = at
			}
			reply.Truncate(cmp.Or(reply.breakAt, reply.Len()))
		}
		w.Write(reply.Bytes())
	}
}

// dapReply is the answer to one request.
type dapReply struct {
	bytes.Buffer
	*DAPDataset
	dialect Dialect
	name    string
	breakAt int // where pydap would break off, unless zero
}

func (r *dapReply) printf(format string, args ...any) { fmt.Fprintf(r, format, args...) }

func (r *dapReply) write(suffix, query string, isDAP4 bool) error {
	separator := ","
	if isDAP4 {
		separator = ";"
		_, query, _ = strings.Cut(query, "dap4.ce=")
		query, _, _ = strings.Cut(query, "&")
		if r.dialect == DialectTDS { // which decodes it twice
			query, _ = url.PathUnescape(query) // a bad escape leaves no constraint
		}
	} else if r.dialect == DialectHyrax {
		r.DAPDataset = &DAPDataset{r.Attributes, slices.DeleteFunc(slices.Clone(r.Variables), isInt64)}
	}
	parts, err := r.parseConstraint(query, separator)
	switch {
	case err != nil:
	case suffix == ".das":
		r.das()
	case suffix == ".dds":
		r.dds(parts)
	case suffix == ".dods":
		r.dods(parts)
	case suffix == ".dap":
		r.dap(parts)
	default:
		r.dmr(parts)
	}
	return err
}

// dapPart is a variable, or a part of one, that a request asks for.
type dapPart struct {
	*DAPVariable
	slices       []cf.Slice
	hasSubscript bool
	grid         string // the Grid that it was asked for as a member of
}

func wholeOf(v *DAPVariable) dapPart {
	part := dapPart{DAPVariable: v}
	for _, dim := range v.Dimensions {
		part.slices = append(part.slices, cf.Slice{Stride: 1, Count: dim.Size})
	}
	return part
}

func (r *dapReply) parseConstraint(query, separator string) (parts []dapPart, err error) {
	if query, err = url.PathUnescape(query); err != nil || query == "" {
		for i := range r.Variables {
			parts = append(parts, wholeOf(&r.Variables[i]))
		}
		return parts, err
	}
	for clause := range strings.SplitSeq(query, separator) {
		name, subscripts, _ := strings.Cut(clause, "[")
		var grid string
		if separator == ";" {
			name = strings.ReplaceAll(strings.TrimPrefix(name, "/"), `\`, "")
		} else {
			if before, after, dotted := strings.Cut(name, "."); dotted {
				grid, name = before, after
			}
			name, _ = url.PathUnescape(name) // a bad escape leaves no name
		}
		v := r.variable(name)
		if v == nil || slices.ContainsFunc(parts, func(p dapPart) bool { return p.DAPVariable == v && p.grid == grid }) {
			return nil, fmt.Errorf("%s is not in the dataset, or is named twice", name)
		}
		part := wholeOf(v)
		part.grid, part.hasSubscript = grid, subscripts != ""
		if len(v.Dimensions) == 0 && r.dialect == DialectPydap {
			subscripts = ""
		}
		for i, subscript := range strings.FieldsFunc(subscripts, func(c rune) bool { return c == '[' || c == ']' }) {
			if i >= len(part.slices) || !parseSubscript(subscript, &part.slices[i]) {
				return nil, fmt.Errorf("bad subscript [%s] for %s", subscript, name)
			}
		}
		parts = append(parts, part)
	}
	if r.dialect != DialectPydap {
		place := func(p dapPart) int {
			return slices.IndexFunc(r.Variables, func(v DAPVariable) bool { return v.Name == p.Name })
		}
		slices.SortStableFunc(parts, func(a, b dapPart) int { return place(a) - place(b) })
	}
	return parts, nil
}

// parseSubscript narrows s to "index", "start:stop" or "start:stride:stop".
func parseSubscript(text string, s *cf.Slice) bool {
	var numbers []int
	for field := range strings.SplitSeq(text, ":") {
		n, err := strconv.Atoi(field)
		if err != nil {
			return false
		}
		numbers = append(numbers, n)
	}
	start, stride, stop := numbers[0], 1, numbers[len(numbers)-1]
	if len(numbers) == 3 {
		stride = numbers[1]
	}
	if start < 0 || stride < 1 || stop < start || stop >= s.Count {
		return false
	}
	*s = cf.Slice{Start: start, Stride: stride, Count: (stop-start)/stride + 1}
	return true
}

// appendValues appends the part's values, with integers in at least width bytes.
func (p dapPart) appendValues(data []byte, order binary.AppendByteOrder, width int) []byte {
	var walk func(dimension, index int)
	walk = func(dimension, index int) {
		if dimension < len(p.slices) {
			for s, i := p.slices[dimension], 0; i < s.Count; i++ {
				walk(dimension+1, index*p.Dimensions[dimension].Size+s.Start+i*s.Stride)
			}
			return
		}
		x := p.Value(index)
		bits := uint64(int64(x))
		switch p.Type {
		case cf.Float32:
			bits = uint64(math.Float32bits(float32(x)))
		case cf.Float64:
			bits = math.Float64bits(x)
		case cf.Uint16:
			bits = uint64(int16(bits)) // as TDS widens it
		}
		switch max(p.Type.Bytes(), width) {
		case 1:
			data = append(data, byte(bits))
		case 2:
			data = order.AppendUint16(data, uint16(bits))
		case 4:
			data = order.AppendUint32(data, uint32(bits))
		default:
			data = order.AppendUint64(data, bits)
		}
	}
	walk(0, 0)
	return data
}

// dapType names a type as DAP4 does.
func dapType(t cf.Type) string {
	return strings.Replace(strings.ToUpper(string(t[:1]))+string(t[1:]), "Uint", "UInt", 1)
}

// attributeValues returns an attribute's type, and its values as text.
func (r *dapReply) attributeValues(a cf.Attribute) (cf.Type, []string) {
	if a.Numbers == nil {
		return cf.String, a.Strings
	}
	digits := -1
	if r.dialect == DialectPydap {
		digits = 6
	}
	var values []string
	for _, number := range a.Numbers {
		values = append(values, strconv.FormatFloat(number, 'g', digits, 64))
	}
	if a.Type == "" {
		return cf.Float64, values
	}
	return a.Type, values
}
