package fetch

import (
	"context"
	"net/url"
)

// ReadAll is Do for a reply that is wanted whole. It also passes read the URL
// reached after redirects.
func (c *Client) ReadAll(ctx context.Context, req Request, read func(body []byte, from *url.URL) error) error {
	return c.Do(ctx, req, func(resp *Response) error {
		body, err := resp.Bytes()
		if err != nil {
			return err
		}
		return read(body, resp.URL)
	})
}
