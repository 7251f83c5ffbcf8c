package collectors

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

// Request is what [Session.Do] sends.
type Request struct {
	Method string // GET if empty
	URL    string
	Header http.Header
	Body   []byte

	// OneRecord limits the reply to [Network.MaxRecordSize], in place of
	// [Network.MaxCatalogSize].
	OneRecord bool
	// MaxSize, if set, lowers that limit, in bytes.
	MaxSize int64
	// Once turns retries off, for a request that is not safe to repeat.
	Once bool

	isPage bool // of a web folder or a search, which is read whole
}

// Response is a successful reply. It is an io.Reader of the decompressed body,
// until the function that it was passed to returns.
type Response struct {
	URL    *url.URL // after redirects
	Status int      // 2xx or 304
	Header http.Header

	body    *fetch.Response
	charset string // of the Content-Type, unless it is UTF-8
	decoded io.Reader
}

func (r *Response) Read(p []byte) (int, error) {
	if r.charset == "" {
		return r.body.Read(p)
	}
	if r.decoded == nil { // only the whole body shows whether the charset is true
		const maxConverted = 32 << 20 // a longer one is left as it is
		head, err := io.ReadAll(io.LimitReader(r.body, maxConverted))
		if err := cmp.Or(err, r.body.Hold(int64(len(head)))); err != nil {
			return 0, err
		}
		if len(head) < maxConverted {
			head = xmlscan.FromCharset(head, r.charset)
		}
		r.decoded = io.MultiReader(bytes.NewReader(head), r.body)
	}
	return r.decoded.Read(p)
}

// Bytes reads the whole body. XML that names its encoding only in the Content-Type
// is converted to UTF-8, here and by Read.
func (r *Response) Bytes() ([]byte, error) {
	body, err := r.body.Bytes()
	if r.charset != "" {
		body = xmlscan.FromCharset(body, r.charset)
	}
	return body, err
}

func charsetOf(header http.Header) string {
	contentType := header.Get("Content-Type")
	if !strings.Contains(contentType, ";") {
		return ""
	}
	if _, parameters, _ := mime.ParseMediaType(contentType); !strings.EqualFold(parameters["charset"], "utf-8") {
		return parameters["charset"]
	}
	return ""
}

// Do sends a request under the rules of the session's [Network], follows
// redirects, and passes the reply to read. It is safe for concurrent use.
//
// Do tries again after 429, 5xx, a timeout or a broken connection, and when read
// returns an error matching io.ErrUnexpectedEOF, so read may run more than once.
// It should only decode: until the body has been read, the request takes up one
// of the host's workers. Errors, a failing status included, are of type [*Error].
func (s *Session) Do(ctx context.Context, req Request, read func(*Response) error) error {
	limit, flag := s.network.MaxCatalogSize, "--max-catalog-size"
	if req.OneRecord {
		limit, flag = s.network.MaxRecordSize, "--max-record-size"
	} else if req.isPage {
		limit = s.maxPageSize
	}
	err := s.client.Do(ctx, fetch.Request{
		Method: req.Method, URL: req.URL, Header: req.Header, Body: req.Body, Once: req.Once,
		MaxSize: min(cmp.Or(req.MaxSize, limit), limit), SizeFlag: flag,
	}, func(resp *fetch.Response) error {
		return read(&Response{URL: resp.URL, Status: resp.Status, Header: resp.Header, body: resp, charset: charsetOf(resp.Header)})
	})
	if err != nil {
		return &Error{URL: fetch.Redact(req.URL), Err: withoutURL(err)}
	}
	return nil
}

// Validators are what a server gave to ask later whether a reply has changed.
type Validators struct {
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
}

// ErrNotModified says that a record still matches the validators given.
var ErrNotModified = errors.New("not modified")

// NotISOError is what an [ObtainFunc] returns, along with any validators, for a
// document of another kind that may well lie among the records. The downloader
// counts it as skipped, unless it was a record before.
type NotISOError struct {
	Kind string // what to count it under
	Err  error
}

func (e *NotISOError) Error() string { return e.Err.Error() }

func (e *NotISOError) Unwrap() error { return e.Err }

// setLink makes link the Ref's URL. Any tokens in it are known to obtain alone.
func (r *Ref) setLink(link *url.URL, obtain ObtainFunc) {
	bare := fetch.Bare(link)
	if r.URL, r.Obtain = bare.String(), obtain; bare.RawQuery == link.RawQuery {
		return
	}
	bare.RawQuery = link.RawQuery
	r.Obtain = func(ctx context.Context, session *Session, ref Ref, known Validators, accept func([]byte) error) (Validators, error) {
		ref.URL = bare.String()
		return obtain(ctx, session, ref, known, accept)
	}
}

// Obtain gets the record of a Ref that has neither Content nor a Loader: with
// [Ref.Obtain] if that is set, and otherwise with [Session.Fetch], whose rules
// hold either way. The record is what accept was given last.
func (s *Session) Obtain(ctx context.Context, ref Ref, known Validators, accept func(record []byte) error) (Validators, error) {
	if ref.Obtain == nil {
		return s.Fetch(ctx, ref.URL, known, accept)
	}
	fresh, err := ref.Obtain(ctx, s, ref, known, accept)
	return fresh, s.ErrorAt(cmp.Or(ref.URL, ref.Key), err)
}

// Fetch downloads one record and passes it to accept, or returns [ErrNotModified]
// if it still matches known. Retries and errors are those of [Session.Do].
func (s *Session) Fetch(ctx context.Context, url string, known Validators, accept func(body []byte) error) (fresh Validators, err error) {
	req := Request{URL: url, Header: http.Header{}, OneRecord: true}
	if known.ETag != "" {
		req.Header.Set("If-None-Match", withUncompressedTag(known.ETag))
	}
	if known.LastModified != "" {
		req.Header.Set("If-Modified-Since", known.LastModified)
	}
	err = s.Do(ctx, req, func(resp *Response) error {
		if resp.Status == http.StatusNotModified && known != (Validators{}) {
			return ErrNotModified
		}
		body, err := resp.Bytes()
		if err != nil {
			return err
		}
		fresh = validatorsOf(resp.Header)
		return accept(body)
	})
	return fresh, err
}

// withUncompressedTag adds the tag that Apache compares with. It appends the name
// of its compression to a tag when it sends one, and forgets that when it is asked.
func withUncompressedTag(etag string) string {
	for _, suffix := range []string{`-gzip"`, `-br"`} {
		if plain, found := strings.CutSuffix(etag, suffix); found {
			return etag + ", " + plain + `"`
		}
	}
	return etag
}

func validatorsOf(header http.Header) Validators {
	v := Validators{ETag: header.Get("ETag"), LastModified: header.Get("Last-Modified")}
	// A file could change again within the second that it was served in, unseen.
	if v.LastModified == header.Get("Date") {
		v.LastModified = ""
	}
	return v
}
