package thredds

import (
	"errors"
	"io"
)

// A catalog within its size limit could still take several times that much
// memory, as one endless text or as tiny entries. Real ones come nowhere near these.
const (
	maxTokenSize = 16 << 20
	maxEntries   = 3_000_000
)

// limitedInput is a parser's input, cut short once the parser holds too much.
type limitedInput struct {
	io.Reader
	parser *parser
	read   int
}

func (in *limitedInput) Read(data []byte) (int, error) {
	switch catalog := in.parser.catalog; {
	case in.read-in.parser.Span().To > maxTokenSize:
		return 0, errors.New("one text or tag of the catalog is larger than the limit of 16 MiB; check that the URL is a catalog's")
	case len(catalog.Datasets)+len(catalog.Refs) > maxEntries:
		return 0, errors.New("the catalog has more than the limit of 3 million entries; ask its owner to split it")
	}
	n, err := in.Reader.Read(data)
	in.read += n
	return n, err
}
