package collectors

import (
	"cmp"
	"net/http"
	"net/url"
	"time"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/xmlscan"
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
	// bytes. The defaults are 64 MiB and 512 MiB. Unless MaxCatalogSize is set, a
	// page of a web folder or of a search may be only a little larger than a record.
	MaxRecordSize, MaxCatalogSize int64
	// MaxXMLDepth limits how deep elements nest. The default is 256.
	MaxXMLDepth int

	// Transport, if set, makes the connections. CACert, proxies and the guard
	// against private addresses are then its business.
	Transport http.RoundTripper
}

const (
	defaultMaxCatalogSize   = 512 << 20
	defaultMaxDAPHeaderSize = 16 << 20
)

// Pool lets sessions share the per-host limits. The zero value is ready.
type Pool struct {
	hosts fetch.Hosts
}

// Session is all that a collector needs from outside: requests that are retried,
// limited and guarded, and a place to report what it left out.
type Session struct {
	source           Source
	network          Network
	client           *fetch.Client
	maxDAPHeaderSize int64
	maxPageSize      int64 // of a web folder or a search
	listeners        []func(Decision)
	progress         Progress
	has              func(key string) bool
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
	maxDAPHeaderSize := cmp.Or(network.MaxRecordSize, defaultMaxDAPHeaderSize)
	network.MaxRecordSize = cmp.Or(network.MaxRecordSize, fetch.DefaultMaxSize)
	const envelope = 1 << 20 // around a record that fills a page
	maxPageSize := cmp.Or(network.MaxCatalogSize, max(network.MaxRecordSize, fetch.DefaultMaxSize)+envelope)
	network.MaxCatalogSize = cmp.Or(network.MaxCatalogSize, defaultMaxCatalogSize)
	network.MaxXMLDepth = cmp.Or(network.MaxXMLDepth, xmlscan.DefaultMaxDepth)
	return &Session{source: source, network: network, client: client, maxPageSize: maxPageSize, maxDAPHeaderSize: maxDAPHeaderSize}, nil
}

// Source returns the collector's description.
func (s *Session) Source() Source { return s.source }

// Network returns the session's settings, with the defaults of its three Max
// limits filled in.
func (s *Session) Network() Network { return s.network }

// Workers returns how many requests may be in flight to one host.
func (s *Session) Workers() int { return s.client.Workers() }

// Close closes the session's connections.
func (s *Session) Close() { s.client.Close() }

// Login returns the user and password given for the origin of u, or nil. They
// are sent as Basic credentials anyway; a collector needs them only to sign in
// another way.
func (s *Session) Login(u *url.URL) *url.Userinfo { return s.client.Login(u) }

// Report tells the listeners what a collector did with a record or a branch.
// A collector must report what its filters leave out: a record that is neither
// yielded nor reported counts as withdrawn, and may be pruned. Call Report only
// on the goroutine that yields.
func (s *Session) Report(decision Decision) {
	decision.Subject = fetch.WithoutTokens(decision.Subject)
	for _, listener := range s.listeners {
		listener(decision)
	}
}

// Listen adds a function to be told of every [Decision] that is reported, on the
// goroutine that ranges over the listing. Call it before the listing starts.
func (s *Session) Listen(listener func(Decision)) { s.listeners = append(s.listeners, listener) }

// Has reports whether the folder has a file for the record with that [Ref.Key].
// It is false in a mere listing.
func (s *Session) Has(key string) bool { return s.has != nil && s.has(key) }

// Remember gives the session the function that answers [Session.Has]. Call it
// before the listing starts.
func (s *Session) Remember(has func(key string) bool) { s.has = has }

// ErrorAt returns err as an [*Error] at url, unless it is nil or has a URL
// already, and hides any of the session's credentials that it repeats.
func (s *Session) ErrorAt(url string, err error) error { return errorAt(url, s.client.Scrub(err)) }
