package dap

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/harvest/harvest/internal/record/cf"
)

// The flags of a chunk.
const (
	lastChunk = 1 << iota
	errorChunk
	littleEndian
)

// parseDAP reads a DAP4 data reply: chunks that hold a DMR of the selection,
// then its values. It returns them by the path that a constraint uses.
func parseDAP(body []byte) (map[string]cf.Values, error) {
	if len(body) > 0 && body[0] > lastChunk|errorChunk|littleEndian|8 { // 8 is an older flag for checksums
		return nil, notA(body, "DAP4 data")
	}
	var chunks [][]byte
	var flags byte
	for d := (decoder{data: body, order: binary.BigEndian}); flags&lastChunk == 0; {
		head := d.unsigned(d.take(1, 4))
		chunk := d.take(int(head&0xFFFFFF), 1)
		if flags |= byte(head >> 24); d.err != nil {
			return nil, d.err
		} else if flags&errorChunk != 0 {
			return nil, notA(chunk, "DAP4 data")
		} else if len(chunk) > 0 {
			chunks = append(chunks, chunk)
		}
	}
	if len(chunks) == 0 {
		return nil, errCutOff
	}
	h, err := parseDMR(chunks[0])
	if err != nil {
		return nil, err
	}
	var order binary.ByteOrder = binary.BigEndian
	if flags&littleEndian != 0 {
		order = binary.LittleEndian
	}
	// Only the length tells whether a checksum follows each variable.
	data := slices.Concat(chunks[1:]...)
	values, err := h.decode(decoder{data: data, order: order}, 0)
	if err != nil {
		return h.decode(decoder{data: data, order: order}, 4)
	}
	return values, nil
}

func (h *header) decode(d decoder, checksumSize int) (map[string]cf.Values, error) {
	all := map[string]cf.Values{}
	for _, v := range h.dataset.Variables {
		var values cf.Values
		switch a := h.arrays[v]; {
		case v.InSequence:
			d.fail(errors.New("the reply holds a table, which was not asked for"))
		case a.characters > 0:
			for text := range slices.Chunk(d.take(v.Size(), a.characters), a.characters) {
				values.Strings = append(values.Strings, cleanText(string(text)))
			}
		case v.Type.Bytes() == 0:
			values.Strings = d.strings(v.Size(), 8, 1)
		default:
			values.Numbers = d.numbers(v.Type, v.Size())
		}
		d.take(checksumSize, 1)
		all[h.arrays[v].path] = values
	}
	if len(d.data) > 0 {
		d.fail(errors.New("the reply holds more values than it declares"))
	}
	return all, d.err
}
