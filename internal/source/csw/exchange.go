package csw

import (
	"context"
	"net/url"

	"github.com/harvest/harvest/internal/fetch"
)

// HTTP sends a catalog's requests. A *fetch.Client is one.
type HTTP interface {
	ReadAll(ctx context.Context, req fetch.Request, read func(body []byte, from *url.URL) error) error
	Workers() int
	Login(u *url.URL) *url.Userinfo
}

// Exchange passes a catalog's whole reply to read, with the URL that it came
// from after redirects. If read finds a web page instead, the request is repeated:
// a passing error page must not be taken for a service that is closed.
func Exchange(ctx context.Context, client HTTP, req fetch.Request, read func(body []byte, from *url.URL) error) error {
	return client.ReadAll(ctx, req, func(body []byte, from *url.URL) error {
		err := read(body, from)
		if isWebPage(err) {
			return Retryable(err)
		}
		return err
	})
}
