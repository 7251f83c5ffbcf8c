package xmlscan

import (
	"io"
	"slices"
)

// input is the part of a document that is in memory.
type input struct {
	window []byte
	offset int       // of the window in the document
	reader io.Reader // the rest
	err    error     // why there is no more: io.EOF, or a read error
}

const (
	windowSize    = 64 << 10
	maxEmptyReads = 100
)

// slide drops the window's first n bytes and reads on. It adds a quarter at
// least, so that searching a long token again and again stays linear.
func (in *input) slide(n int) {
	if n > 0 {
		in.window, in.offset = in.window[:copy(in.window, in.window[n:])], in.offset+n
	}
	wanted := len(in.window) + len(in.window)/4 + 1
	in.window = slices.Grow(in.window, max(wanted, windowSize)-len(in.window))
	for empty := 0; len(in.window) < wanted && in.err == nil; empty++ {
		var read int
		read, in.err = in.reader.Read(in.window[len(in.window):cap(in.window)])
		if in.window = in.window[:len(in.window)+read]; read > 0 {
			empty = 0
		} else if empty == maxEmptyReads && in.err == nil {
			in.err = io.ErrNoProgress
		}
	}
}
