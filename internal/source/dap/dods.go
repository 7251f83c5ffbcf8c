package dap

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/harvest/harvest/internal/record/cf"
)

// parseDODS reads a DAP2 data reply: a DDS of the selection, then its values in
// XDR. It returns them by dotted path, without escapes.
func parseDODS(body []byte) (map[string]cf.Values, error) {
	declarations, rest, err := cutDDS(body, "DAP2 data")
	if err != nil {
		return nil, err
	}
	if err := appendedError(rest); err != nil {
		return nil, err
	}
	marker, data, found := bytes.Cut(rest, []byte("Data:"))
	if _, data, _ = bytes.Cut(data, []byte("\n")); !found || len(bytes.TrimSpace(marker)) > 0 {
		return nil, errCutOff
	}
	d := &decoder{data: data, order: binary.BigEndian}
	values := map[string]cf.Values{}
	d.xdrMembers(declarations, "", values)
	if len(bytes.TrimSpace(d.data)) > 0 {
		d.fail(errExcess)
	}
	return values, d.err
}

func (d *decoder) xdrMembers(members []*declaration, parent string, values map[string]cf.Values) {
	for _, member := range members {
		switch path := parent + plainName(member.name); {
		case member.constructor == "":
			values[path] = d.xdrArray(member)
		case member.constructor == sequence || len(member.dimensions) > 0:
			d.fail(errTable)
		default:
			d.xdrMembers(member.members, path+".", values)
		}
	}
}

func (d *decoder) xdrArray(array *declaration) cf.Values {
	count := 1
	isScalar, isNumeric := len(array.dimensions) == 0, array.kind.Bytes() > 0
	if !isScalar {
		if count = d.length(4); isNumeric && d.length(4) != count { // numbers have their count twice
			d.fail(fmt.Errorf("the values of %q are not in XDR", plainName(array.name)))
		}
	}
	switch {
	case !isNumeric:
		return cf.Values{Strings: d.strings(count, 4, 4)}
	case array.kind.Bytes() == 1 && !isScalar:
		numbers := d.numbers(array.kind, count)
		d.take(-count&3, 1)
		return cf.Values{Numbers: numbers}
	case array.kind.Bytes() < 4:
		narrow := decoder{order: d.order} // only the low bytes count: TDS extends the sign of a UInt16 too
		for word := range slices.Chunk(d.take(count, 4), 4) {
			narrow.data = append(narrow.data, word[4-array.kind.Bytes():]...)
		}
		return cf.Values{Numbers: narrow.numbers(array.kind, count)}
	}
	return cf.Values{Numbers: d.numbers(array.kind, count)}
}
