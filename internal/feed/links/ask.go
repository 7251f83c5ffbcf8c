package links

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/harvest/harvest/internal/fetch"
)

// Status is what asking for a link has shown.
type Status string

// The statuses.
const (
	Alive      Status = "alive"
	Dead       Status = "dead"       // nothing is there
	Unverified Status = "unverified" // no answer, or one that would be the same for a live link
)

// Result is the outcome for one link. Its Status is set by Set.Ask.
type Result struct {
	URL    string `json:"url"` // without credentials and fragment, for showing
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`

	target   *url.URL
	protocol string
}

// maxHosts bounds the connections that are open at once.
const maxHosts = 32

// Set collects links so that each is asked for once. The zero value is ready,
// and Add is safe for concurrent use.
type Set struct {
	mu     sync.Mutex
	byURL  map[string]*Result
	byHost map[string][]*Result // those to ask for
}

var (
	scheme  = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+]*):(\D|$)`) // not a host and port
	webLink = regexp.MustCompile(`(?i)^https?:`)
)

// Add returns the link's result, which it shares with every link to the same place.
func (s *Set) Add(link Link) *Result {
	result := &Result{URL: fetch.Redact(link.URL)}
	target, err := fetch.ParseURL(link.URL)
	switch {
	case err == nil:
		target.User, target.Fragment = nil, ""
		result.URL, result.target = fetch.Bare(target).String(), target
	case scheme.MatchString(link.URL) && !webLink.MatchString(link.URL):
		result.Status, result.Reason = Unverified, "only http and https are asked"
	default:
		result.Status, result.Reason = Dead, "not a whole URL"
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byURL == nil {
		s.byURL, s.byHost = map[string]*Result{}, map[string][]*Result{}
	}
	if s.byURL[result.URL] == nil {
		if s.byURL[result.URL] = result; err == nil {
			host := fetch.HostName(target)
			s.byHost[host] = append(s.byHost[host], result)
		}
	}
	result = s.byURL[result.URL]
	// Any record's word for the protocol counts, whichever is read first.
	if isService(link.Protocol) {
		result.protocol = max(result.protocol, link.Protocol)
	}
	return result
}

// Totals counts distinct links.
type Totals struct {
	Alive      int `json:"alive"`
	Dead       int `json:"dead"`
	Unverified int `json:"unverified"`
}

// Ask completes every result. Hosts are asked side by side, so that a slow one
// holds up only itself. It fails only if ctx ends.
func (s *Set) Ask(ctx context.Context, client *fetch.Client) (Totals, error) {
	var hosts errgroup.Group
	hosts.SetLimit(maxHosts)
	for _, results := range s.byHost {
		hosts.Go(func() error {
			var workers errgroup.Group
			workers.SetLimit(client.Workers())
			for _, result := range results {
				workers.Go(func() error {
					result.Status, result.Reason = judge(ask(ctx, client, result))
					return context.Cause(ctx)
				})
			}
			return workers.Wait()
		})
	}
	err := hosts.Wait()
	counts := map[Status]int{}
	for _, result := range s.byURL {
		counts[result.Status]++
	}
	return Totals{counts[Alive], counts[Dead], counts[Unverified]}, err
}

// ask returns nil if the link leads somewhere.
func ask(ctx context.Context, client *fetch.Client, link *Result) error {
	described := description(*link.target, link.protocol)
	err := touch(ctx, client, cmp.Or(described, link.target.String()))
	// The link may only look like a service's.
	if described != "" && fetch.Status(err) != 0 && !isBusy(err) && touch(ctx, client, link.target.String()) == nil {
		return nil
	}
	return err
}

// touch asks for a URL and reads no body. Servers refuse HEAD with every kind of
// error, 404 included, so only a GET is believed when it fails.
func touch(ctx context.Context, client *fetch.Client, url string) error {
	ignore := func(*fetch.Response) error { return nil }
	head := client.Do(ctx, fetch.Request{Method: http.MethodHead, URL: url, Header: http.Header{"Accept": {"*/*"}}, Once: true}, ignore)
	if head == nil {
		return nil
	}
	firstByte := http.Header{"Accept": {"*/*"}, "Range": {"bytes=0-0"}}
	// A host that does not answer has had its second try with this.
	err := client.Do(ctx, fetch.Request{URL: url, Header: firstByte, Once: fetch.Unreachable(head)}, ignore)
	if fetch.Status(err) == http.StatusRequestedRangeNotSatisfiable { // an empty file
		return nil
	}
	return err
}

func isBusy(err error) bool {
	return fetch.Status(err) == http.StatusTooManyRequests || fetch.Status(err) == http.StatusServiceUnavailable
}

func judge(err error) (Status, string) {
	code := fetch.Status(err)
	// The client's advice on a status is for harvests, and the body says little here.
	answer := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code)))
	switch {
	case err == nil:
		return Alive, ""
	case code == http.StatusNotFound || code == http.StatusGone:
		return Dead, answer
	case code != 0:
		return Unverified, answer
	case fetch.NoSuchHost(err):
		return Dead, "no such host"
	}
	return Unverified, err.Error()
}
