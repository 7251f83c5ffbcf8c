package xmlscan

import "io"

// source stands between a reader and the lexer, which takes an empty read for
// the end and does not tell the reader's errors from its own.
type source struct {
	io.Reader
	err error // the reader's last
}

const maxEmptyReads = 100

func (s *source) Read(p []byte) (n int, err error) {
	for range maxEmptyReads {
		if n, s.err = s.Reader.Read(p); n > 0 || s.err != nil {
			return n, s.err
		}
	}
	s.err = io.ErrNoProgress
	return 0, s.err
}
