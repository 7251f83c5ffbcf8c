// Package fetch is the project's one path to the network. Every request passes
// its per-host limits, retries, size caps and rules for credentials and addresses.
package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/harvest/harvest/internal/memory"
)

// The defaults of a Config.
const (
	DefaultWorkers   = 4
	DefaultTimeout   = 2 * time.Minute
	DefaultRetries   = 3
	DefaultRetryWait = 500 * time.Millisecond
	DefaultMaxSize   = 64 << 20
)

// MaxWorkers is the most requests that can be allowed in flight to one host.
const MaxWorkers = 1024

const maxRedirects = 10

// Settings mirrors collectors.Network field for field, so that one converts to
// the other. The fields are documented there. Zero values mean the defaults.
type Settings struct {
	Workers   int
	Rate      float64
	Timeout   time.Duration
	Retries   int
	RetryWait time.Duration

	User, Password string
	Header         http.Header
	CACert         string
	AllowPrivate   bool

	MaxRecordSize, MaxCatalogSize int64
	MaxXMLDepth                   int

	Transport http.RoundTripper
}

// Config sets up a Client.
type Config struct {
	Settings
	// Starts are the URLs that the user gave. Their origins alone get
	// credentials, and they decide whether private addresses may be reached.
	Starts []*url.URL
	// Hosts is shared with other clients; nil means not shared.
	Hosts *Hosts
}

// Client makes requests for one source or publishing target. It is safe for
// concurrent use.
type Client struct {
	*credentials
	config    Config
	transport http.RoundTripper
	signIns   signIns
}

// New returns a Client without going online. Call Close when done.
func New(config Config) (*Client, error) {
	if config.Workers < 0 || config.Workers > MaxWorkers {
		return nil, fmt.Errorf("workers must be between 1 and %d", MaxWorkers)
	}
	if config.Rate < 0 || min(config.Timeout, config.RetryWait) < 0 || min(config.MaxRecordSize, config.MaxCatalogSize) < 0 || config.MaxXMLDepth < 0 {
		return nil, errors.New("a rate, time or limit cannot be negative")
	}
	config.Workers = cmp.Or(config.Workers, DefaultWorkers)
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	config.Retries = max(cmp.Or(config.Retries, DefaultRetries), 0)
	config.RetryWait = cmp.Or(config.RetryWait, DefaultRetryWait)
	config.Hosts = cmp.Or(config.Hosts, new(Hosts))

	creds, err := newCredentials(config)
	if err != nil {
		return nil, err
	}
	c := &Client{config: config, transport: config.Transport, credentials: creds}
	if c.transport == nil {
		if c.transport, err = newTransport(config, systemNetwork(config.Timeout)); err != nil {
			return nil, err
		}
	}
	for _, start := range config.Starts {
		c.host(start) // so that the strictest limits hold from the first request
	}
	return c, nil
}

// Close closes the idle connections.
func (c *Client) Close() {
	if own, ok := c.transport.(*transport); ok {
		own.CloseIdleConnections()
	}
}

// Workers returns how many requests may be in flight to one host.
func (c *Client) Workers() int { return c.config.Workers }

func (c *Client) host(u *url.URL) *host {
	return c.config.Hosts.get(u, c.config.Workers, c.config.Rate)
}

// Request describes what to ask for.
type Request struct {
	Method string // GET if empty
	URL    string
	Header http.Header
	Body   []byte

	MaxSize  int64  // of the reply after decompression; zero means DefaultMaxSize
	SizeFlag string // the flag that raises MaxSize, for the refusal
	Once     bool   // do not retry: the request is not safe to repeat, or is only a probe
	// IsLasting, if set, picks out the failures that another try would only repeat.
	IsLasting func(error) bool

	allowance *allowance
}

// attempt is one try of a request.
type attempt struct {
	isLast  bool
	timeout time.Duration
}

// After a timeout a request gets this part of the time, and ends if that passes too.
// That is enough after a lost connection, and little for a dataset that always hangs.
const (
	shortTryDivisor = 4
	minShortTry     = 100 * time.Millisecond // as a busy machine alone can take that long
)

// Do sends req, following redirects, and passes a reply with status 2xx or 304
// to read. Any other status is a *StatusError.
//
// Do tries again after 429, 5xx, a timeout or a broken connection, and when
// read returns an error matching io.ErrUnexpectedEOF; so read may be called more
// than once. Errors give the cause and leave the URL to the caller.
//
// The reply counts against the [memory.Claim] of ctx, or else against one that ends with Do.
func (c *Client) Do(ctx context.Context, req Request, read func(*Response) error) error {
	target, err := ParseURL(req.URL)
	if err != nil {
		return err
	}
	claim := memory.From(ctx)
	if claim == nil {
		claim = memory.Replies.Claim()
		defer claim.Release()
	}
	schedule := backoff.ExponentialBackOff{
		InitialInterval: c.config.RetryWait, RandomizationFactor: 0.3, Multiplier: 2, MaxInterval: time.Minute,
	}
	tries := 0
	var timedOut error
	_, err = backoff.Retry(ctx, func() (struct{}, error) {
		tries++
		try := attempt{isLast: req.Once || tries > c.config.Retries || c.host(target).keepsFailing(), timeout: c.config.Timeout}
		if timedOut != nil {
			try.timeout = max(try.timeout/shortTryDivisor, min(try.timeout, minShortTry))
		}
		err := withinBudget(ctx, claim, req, func(req Request) error { return c.followRedirects(ctx, req, target, try, read) })
		if is[*timeoutError](err) {
			if timedOut != nil {
				return struct{}{}, backoff.Permanent(timedOut)
			}
			timedOut = err
		}
		if err != nil && (try.isLast || !isRetryable(err) || req.IsLasting != nil && req.IsLasting(err)) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(&schedule), backoff.WithMaxElapsedTime(0))
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return scrub(c.Scrub(err), tokenValues(target))
}

// Bytes is Do for a reply that is wanted whole and unchecked.
func (c *Client) Bytes(ctx context.Context, req Request) (body []byte, err error) {
	err = c.Do(ctx, req, func(resp *Response) error {
		body, err = resp.Bytes()
		return err
	})
	return body, err
}

// followRedirects makes one try. A POST stays a POST, except after 303: servers
// that move to https answer 301 and still expect the query.
func (c *Client) followRedirects(ctx context.Context, req Request, target *url.URL, try attempt, read func(*Response) error) error {
	for range maxRedirects + 1 {
		err := c.sendSignedIn(ctx, req, target, try, read)
		moved, ok := errors.AsType[*redirect](err)
		if !ok {
			return err
		}
		from := target
		if target, err = Resolve(from, moved.location); err != nil {
			return fmt.Errorf("redirected to where harvest does not go: %w", err)
		}
		if moved.status == http.StatusSeeOther {
			req.Method, req.Body = http.MethodGet, nil
		}
		if !slices.Contains(trustedOrigins(from), origin(target)) {
			if req, err = c.withoutCredentials(req, from); err != nil {
				return fmt.Errorf("redirected to %s: %w", origin(target), err)
			}
		}
	}
	return fmt.Errorf("more than %d redirects", maxRedirects)
}

// send makes one request within its host's limits. After a run of failures
// it also probes whether the host is down.
func (c *Client) send(ctx context.Context, req Request, target *url.URL, try attempt, read func(*Response) error) error {
	host := c.host(target)
	release, err := host.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	started := time.Now()
	err = c.roundTrip(ctx, req, target, try.timeout, release, read)
	if ctx.Err() != nil {
		return err
	}
	if probeURL := host.recordOutcome(target, started, err, try, c.config.Timeout); probeURL != nil && host.waitUntilReady(ctx) == nil {
		started = time.Now()
		probe := c.roundTrip(ctx, Request{}, probeURL, c.config.Timeout, func() {}, func(*Response) error { return nil })
		if isHostFailure(probe) {
			host.probeFailed(err, started, c.config.Timeout)
		}
	}
	return err
}

func (c *Client) roundTrip(ctx context.Context, req Request, target *url.URL, timeout time.Duration, bodyRead func(), read func(*Response) error) error {
	ctx, watch := newWatchdog(ctx, timeout)
	defer watch.stop()
	httpReq, err := http.NewRequestWithContext(ctx, req.Method, target.String(), bytes.NewReader(req.Body))
	if err != nil {
		return err
	}
	httpReq.Header = http.Header{"User-Agent": {userAgent}, "Accept": {"application/xml, text/xml, */*;q=0.1"}, "Accept-Encoding": {"gzip"}}
	maps.Copy(httpReq.Header, req.Header)
	c.authenticate(httpReq)

	reply, err := c.transport.RoundTrip(httpReq)
	if err != nil {
		return connectionError(ctx, err)
	}
	defer reply.Body.Close()
	if err := restriction(target, reply); err != nil {
		return err
	}
	c.storeCookies(target, reply)
	resp := newResponse(ctx, req, target, reply, watch, bodyRead)
	defer resp.close()
	if err := resp.statusError(); err != nil {
		return err
	}
	return read(resp)
}
