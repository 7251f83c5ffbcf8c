package collectors

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/harvest/harvest/internal/fetch"
)

// Network says how to treat servers. The zero value is polite and safe.
type Network struct {
	// Workers caps the requests in flight to each host, listing and records
	// together. The default is 4.
	Workers int
	// Rate caps the requests per second to each host. Zero is no cap.
	Rate float64
	// Timeout is how long a reply may stall. The default is two minutes.
	Timeout time.Duration
	// Retries is how often a request is repeated after 429, 5xx, a timeout or a
	// body that breaks off. The default is 3; a negative number means never.
	Retries int
	// RetryWait is the wait before the first retry, doubled for each further
	// one. The default is half a second.
	RetryWait time.Duration

	// User and Password are Basic credentials. They and Header go only to the
	// source's own origin.
	User, Password string
	Header         http.Header
	// CACert names a PEM file of authorities to trust beside the system's.
	CACert string
	// AllowPrivate lets a public start URL lead to private addresses.
	AllowPrivate bool

	// MaxRecordSize and MaxCatalogSize limit replies after decompression, in
	// bytes. The defaults are 64 MiB and 512 MiB.
	MaxRecordSize, MaxCatalogSize int64
	// MaxXMLDepth limits how deep elements nest. The default is 256.
	MaxXMLDepth int

	// Transport, if set, makes the connections. CACert, proxies and the guard
	// against private addresses are then its business.
	Transport http.RoundTripper
}

const defaultMaxCatalogSize = 512 << 20

// Pool lets sessions share the per-host limits. The zero value is ready.
type Pool struct {
	hosts fetch.Hosts
}

// Session is one source's access to the network.
type Session struct {
	// Observe, if set, is told of every [Decision], on the goroutine that is
	// ranging over the listing.
	Observe func(Decision)

	source  Source
	network Network
	client  *fetch.Client
}

// Open checks the settings of a collector and its network and returns their
// session, without going online. Call Close when done.
func (p *Pool) Open(collector Collector, network Network) (*Session, error) {
	source, err := collector.Describe()
	if err != nil {
		return nil, err
	}
	starts := make([]*url.URL, len(source.URLs))
	for i, text := range source.URLs {
		if starts[i], err = fetch.ParseURL(text); err != nil {
			return nil, err
		}
	}
	client, err := fetch.New(fetch.Config{Settings: fetch.Settings(network), Starts: starts, Hosts: &p.hosts})
	if err != nil {
		return nil, err
	}
	network.MaxRecordSize = cmp.Or(network.MaxRecordSize, fetch.DefaultMaxSize)
	network.MaxCatalogSize = cmp.Or(network.MaxCatalogSize, defaultMaxCatalogSize)
	return &Session{source: source, network: network, client: client}, nil
}

// Source returns the collector's description.
func (s *Session) Source() Source { return s.source }

// Workers returns how many requests may be in flight to one host.
func (s *Session) Workers() int { return s.client.Workers() }

// Close closes the session's connections.
func (s *Session) Close() { s.client.Close() }

// Validators are what a server gave to ask later whether a reply has changed.
type Validators struct {
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
}

// ErrNotModified says that a record still matches the validators given.
var ErrNotModified = errors.New("not modified")

// Fetch downloads one record within the session's limits and passes it to
// accept. If accept returns an error matching io.ErrUnexpectedEOF, the body
// counts as broken off and is asked for again. Errors are of type [*Error].
func (s *Session) Fetch(ctx context.Context, url string, known Validators, accept func(body []byte) error) (Validators, error) {
	req := s.recordRequest(url)
	req.Header = http.Header{}
	if known.ETag != "" {
		req.Header.Set("If-None-Match", known.ETag)
	}
	if known.LastModified != "" {
		req.Header.Set("If-Modified-Since", known.LastModified)
	}
	var fresh Validators
	err := s.client.Do(ctx, req, func(resp *fetch.Response) error {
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
	return fresh, errorAt(url, err)
}

func validatorsOf(header http.Header) Validators {
	v := Validators{ETag: header.Get("ETag"), LastModified: header.Get("Last-Modified")}
	// A file could change again within the second that it was served in, unseen.
	if v.LastModified == header.Get("Date") {
		v.LastModified = ""
	}
	return v
}

func (s *Session) recordRequest(url string) fetch.Request {
	return fetch.Request{URL: url, MaxSize: s.network.MaxRecordSize, SizeFlag: "--max-record-size"}
}

func (s *Session) listingRequest(url string) fetch.Request {
	return fetch.Request{URL: url, MaxSize: s.network.MaxCatalogSize, SizeFlag: "--max-catalog-size"}
}

func (s *Session) decide(decision Decision) {
	if s.Observe != nil {
		s.Observe(decision)
	}
}
