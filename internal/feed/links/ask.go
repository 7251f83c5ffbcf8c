package links

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
)

// ask returns nil if the link leads somewhere.
func ask(ctx context.Context, client *fetch.Client, link *Result) error {
	described := description(*link.target, link.protocol)
	if described == "" {
		return touch(ctx, client, link.target.String())
	}
	err := client.Do(ctx, fetch.Request{URL: described}, readDescription)
	// The link may only look like a service's.
	if fetch.Status(err) != 0 && !isBusy(err) && touch(ctx, client, link.target.String()) == nil {
		return nil
	}
	return err
}

// Services send errors with status 200, as THREDDS's DAP4 does for a missing file.
var (
	notFoundReply = regexp.MustCompile(`<Error [^>]*httpcode="404"|^\s*Error \{\s*code = 404`)
	errorReply    = regexp.MustCompile(`<Error[ >]|^\s*Error \{|<[\w:]*ExceptionReport`)

	errNoDataset = errors.New("the service has no such dataset")
)

func readDescription(resp *fetch.Response) error {
	start, err := io.ReadAll(io.LimitReader(resp, 4096))
	switch {
	case notFoundReply.Match(start):
		return errNoDataset
	case errorReply.Match(start):
		return errors.New("the service answers with an error")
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
	case errors.Is(err, errNoDataset):
		return Dead, err.Error()
	case fetch.NoSuchHost(err):
		return Dead, "no such host"
	}
	return Unverified, err.Error()
}
