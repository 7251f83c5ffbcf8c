package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"

	"github.com/harvest/harvest/internal/fetch/reply"
)

// Response is a reply being read. Reading it yields the decompressed body.
type Response struct {
	URL    *url.URL // after redirects, without credentials
	Status int
	Header http.Header

	raw        *watchedReader
	body       io.Reader // nil until a compressed body is first read
	gzipReader *gzip.Reader
	length     int64 // as announced, or -1
	maxSize    int64
	sizeFlag   string
	size       int64
	allowance  *allowance
	release    func() // frees the host's slot, so that checking a body does not hold it
}

func newResponse(ctx context.Context, req Request, target *url.URL, reply *http.Response, watch *watchdog, release func()) *Response {
	r := &Response{
		URL: Bare(target), Status: reply.StatusCode, Header: reply.Header,
		raw: &watchedReader{ctx, reply.Body, watch}, length: reply.ContentLength,
		maxSize: cmp.Or(req.MaxSize, DefaultMaxSize), sizeFlag: req.SizeFlag, allowance: req.allowance, release: release,
	}
	if !strings.HasSuffix(strings.ToLower(reply.Header.Get("Content-Encoding")), "gzip") {
		r.body = r.raw
	}
	return r
}

func (r *Response) Read(p []byte) (int, error) {
	if r.length > r.maxSize {
		return 0, r.tooLarge()
	}
	if r.body == nil {
		r.gzipReader = gzipReaders.Get().(*gzip.Reader)
		if err := r.gzipReader.Reset(r.raw); err != nil {
			return 0, decodingError(err)
		}
		// pycsw 2.6 announces the length before compression. The gzip trailer
		// proves the body whole, so there is no need to wait for the rest.
		r.gzipReader.Multistream(r.length < 0)
		r.body = r.gzipReader
	}
	n, err := r.body.Read(p)
	if r.size += int64(n); r.size > r.maxSize {
		return 0, r.tooLarge()
	}
	if err == io.EOF && r.Status < http.StatusBadRequest {
		r.release()
	}
	return n, decodingError(err)
}

// These are pooled, as each costs as much to allocate as a typical record.
var (
	gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}
	buffers     = sync.Pool{New: func() any { return new([256 << 10]byte) }}
)

func (r *Response) close() {
	if r.gzipReader != nil {
		gzipReaders.Put(r.gzipReader)
	}
}

func decodingError(err error) error {
	if errors.Is(err, gzip.ErrHeader) || errors.Is(err, gzip.ErrChecksum) {
		return fmt.Errorf("the compressed reply is damaged: %w", err)
	}
	return err
}

// Bytes reads the whole body, and then waits until there is room in memory to parse it.
func (r *Response) Bytes() ([]byte, error) {
	body, err := r.readWhole()
	if err == nil {
		err = r.allowance.makeRoomToParse(body)
	}
	if err != nil {
		return nil, err
	}
	return body, nil
}

// Hold counts n bytes that the reader keeps of the reply against the memory budget.
// The reader must return any error, so that the request can be made again.
func (r *Response) Hold(n int64) error { return r.allowance.grow(n) }

func (r *Response) readWhole() ([]byte, error) {
	if r.body != io.Reader(r.raw) || r.length <= 0 || r.length > r.maxSize {
		return r.readUnsized()
	}
	if err := r.allowance.grow(r.length); err != nil {
		return nil, err
	}
	body := make([]byte, r.length)
	if _, err := io.ReadFull(r, body); err != nil {
		return nil, err
	}
	r.release()
	return body, nil
}

func (r *Response) readUnsized() ([]byte, error) {
	buffer := buffers.Get().(*[256 << 10]byte)
	defer buffers.Put(buffer)
	for size := 0; size < len(buffer); {
		n, err := r.Read(buffer[size:])
		if size += n; err == io.EOF {
			return bytes.Clone(buffer[:size]), r.allowance.grow(int64(size))
		} else if err != nil {
			return nil, err
		}
	}
	return io.ReadAll(heldReader{io.MultiReader(bytes.NewReader(buffer[:]), r), r.allowance})
}

// TooLargeError reports a reply past its size limit.
type TooLargeError struct {
	Limit int64
	Flag  string
}

func (e *TooLargeError) Error() string {
	text := "the reply is larger than the limit of " + humanize.IBytes(uint64(e.Limit))
	if e.Flag != "" {
		text += "; raise " + e.Flag + " if that is real"
	}
	return text
}

func (r *Response) tooLarge() error { return &TooLargeError{r.maxSize, r.sizeFlag} }

func (r *Response) statusError() error {
	if r.Status/100 == 2 || r.Status == http.StatusNotModified {
		return nil
	}
	head, _ := io.ReadAll(io.LimitReader(r, reply.HeadSize)) // the status matters more than a body that breaks off
	if location := r.Header.Get("Location"); r.Status/100 == 3 && location != "" {
		return &redirect{r.Status, location}
	}
	return &StatusError{Code: r.Status, Body: head, retryAfter: parseRetryAfter(r.Header)}
}

func parseRetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if serverNow, err := http.ParseTime(header.Get("Date")); err == nil {
		return at.Sub(serverNow)
	}
	return time.Until(at)
}
