package xmlscan

import "io"

// input wraps the lexer's reader. It repeats an empty read, which the lexer takes
// for the end, and keeps the last error, to tell read errors from syntax errors.
type input struct {
	io.Reader
	err error
}

const maxEmptyReads = 100

func (s *input) Read(p []byte) (n int, err error) {
	for range maxEmptyReads {
		if n, s.err = s.Reader.Read(p); n > 0 || s.err != nil {
			return n, s.err
		}
	}
	s.err = io.ErrNoProgress
	return 0, s.err
}
