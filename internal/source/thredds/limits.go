package thredds

import (
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

// Limits bound the reading of a catalog. The zero value has the defaults.
type Limits struct {
	Depth int
	// Size is the limit on the reply. Raising it past maxHeld raises that too.
	Size int64
	// Hold, if set, is told of the memory that the catalog takes as it grows.
	// An error from it ends the reading.
	Hold func(bytes int64) error
}

// A catalog within its size limit could still take many times that much
// memory, as one endless text or as tiny entries. Real ones come nowhere near these.
const (
	maxTokenSize = 16 << 20
	maxHeld      = 512 << 20
)

// What the parts of a catalog take in memory beside their text, at most.
const (
	elementSize     = 64
	datasetSize     = 64
	rarePartsSize   = 128
	descriptionSize = 640
	serviceSize     = 128
	refSize         = 512 // with its place in the walk
)

// limitedInput is a parser's input, cut short once the parser holds too much.
type limitedInput struct {
	io.Reader
	Limits
	parser *parser
	read   int
	held   int64 // as Hold has been told
}

func (in *limitedInput) Read(data []byte) (int, error) {
	limit, held := int64(maxHeld), int64(in.read)+in.parser.overhead
	if in.Size > limit {
		limit = 4 * min(in.Size, 1<<60)
	}
	switch {
	case max(in.read-in.parser.Span().To, len(in.parser.buffer)) > maxTokenSize:
		return 0, errors.New("one text or tag of the catalog is larger than the limit of 16 MiB; check that the URL is a catalog's")
	case held > limit:
		return 0, fmt.Errorf("once parsed, the catalog is larger than the limit of %s; raise --max-catalog-size if that is real", humanize.IBytes(uint64(limit)))
	case in.Hold != nil:
		if err := in.Hold(held - in.held); err != nil {
			return 0, err
		}
		in.held = held
	}
	n, err := in.Reader.Read(data)
	in.read += n
	return n, err
}

func (d *Dataset) overhead() int64 {
	size := int64(datasetSize)
	if d.rare != nil {
		size += rarePartsSize
	}
	if d.description != nil {
		size += descriptionSize
	}
	return size
}
