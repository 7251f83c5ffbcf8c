package dap

import (
	"bytes"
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
	if err != nil && err != errGarbled {
		values, err = h.decode(decoder{data: data, order: order}, 4)
	}
	if err != nil && len(chunks) > 2 && len(chunks[1]) == tdsChunkSize { // as when the lengths of strings are garbled
		return nil, errGarbled
	}
	return values, err
}

// tdsChunkSize is how many bytes of values TDS puts into a chunk.
const tdsChunkSize = 65535

// errGarbled reports a fault of TDS 5.7: where a variable runs into the next
// chunk, it starts again from its first byte. The reply looks whole.
var errGarbled = errors.New("the server garbles values past the first 64 KiB of a reply")

// restarts reports whether values, which begin at offset in a reply's data,
// start again where TDS would begin a chunk.
func restarts(values []byte, offset int) bool {
	before := tdsChunkSize - offset%tdsChunkSize
	if before >= len(values) {
		return false
	}
	return bytes.HasPrefix(values[before:], values[:min(before, len(values)-before)])
}

func (h *header) decode(d decoder, checksumSize int) (map[string]cf.Values, error) {
	all := map[string]cf.Values{}
	data := d.data
	for _, v := range h.dataset.Variables {
		start := len(data) - len(d.data)
		var values cf.Values
		switch a := h.arrays[v]; {
		case v.InSequence:
			d.fail(errTable)
		case a.characters > 0:
			for text := range slices.Chunk(d.take(v.Size(), a.characters), a.characters) {
				values.Strings = append(values.Strings, cleanText(string(text)))
			}
		case v.Type.Bytes() == 0:
			values.Strings = d.strings(v.Size(), 8, 1)
		default:
			values.Numbers = d.numbers(v.Type, v.Size())
		}
		if d.err == nil && restarts(data[start:len(data)-len(d.data)], start) {
			d.fail(errGarbled)
		}
		d.take(checksumSize, 1)
		all[h.arrays[v].path] = values
	}
	if len(d.data) > 0 {
		d.fail(errExcess)
	}
	return all, d.err
}
