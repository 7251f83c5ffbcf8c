package csw

import (
	"context"
	"net/url"

	"github.com/harvest/harvest/internal/fetch"
)

// Exchange passes a catalog's whole reply to read, with the URL that it came
// from after redirects. A web page in its place is asked for again: it may be a
// hiccup, and must not pass for a closed door.
func Exchange(ctx context.Context, client *fetch.Client, req fetch.Request, read func(body []byte, from *url.URL) error) error {
	return client.Do(ctx, req, func(resp *fetch.Response) error {
		body, err := resp.Bytes()
		if err == nil {
			err = read(body, resp.URL)
		}
		if isWebPage(err) {
			return Retryable(err)
		}
		return err
	})
}
