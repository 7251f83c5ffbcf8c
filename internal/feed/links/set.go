package links

import (
	"context"
	"net/url"
	"regexp"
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
