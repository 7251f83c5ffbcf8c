package csw

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
)

// route is a kind of request. A service may have another URL for each.
type route struct{ operation, method string }

var (
	searchByPOST = route{"GetRecords", http.MethodPost}
	searchByGET  = route{"GetRecords", http.MethodGet}
	byIDByPOST   = route{"GetRecordById", http.MethodPost}
	byIDByGET    = route{"GetRecordById", http.MethodGet}
)

func (c *Client) address(r route) string {
	return cmp.Or(c.routes[r], c.routes[route{searchByGET.operation, r.method}], c.URL)
}

// Advertised returns a client for the URLs that the service's capabilities name, or
// nil if they name no other for GetRecords. It is a last resort, as capabilities
// often name a host that only the server itself can reach.
func (c *Client) Advertised(ctx context.Context) (*Client, error) {
	routes := map[route]string{}
	query := url.Values{"service": {"CSW"}, "request": {"GetCapabilities"}, "version": {"2.0.2"}, "acceptVersions": {"2.0.2"}}
	err := c.HTTP.ReadAll(ctx, fetch.Request{URL: withQuery(c.URL, query)}, func(body []byte, from *url.URL) error {
		root, err := reply.Parse(body, "CSW capabilities", "Capabilities")
		if err != nil {
			return err
		}
		for _, r := range []route{searchByPOST, searchByGET, byIDByPOST, byIDByGET} {
			routes[r] = advertisedURL(root, r, from)
		}
		return nil
	})
	if err != nil && !turnedDown(err) {
		return nil, err
	}
	other := c.with(cmp.Or(routes[searchByPOST], routes[searchByGET], c.URL), c.Schema)
	other.routes = routes
	if other.URL == c.URL && other.address(searchByGET) == c.URL {
		return nil, nil
	}
	return other, nil
}

// advertisedURL returns the first URL for r that is not just for SOAP, or "".
func advertisedURL(capabilities *xmlquery.Node, r route, base *url.URL) string {
	for _, link := range xmlquery.Find(capabilities, "*/*[@name='"+r.operation+"']/*/*/*") {
		href, encodings := xmlquery.FindOne(link, "@*[local-name()='href']"), link.InnerText()
		if href == nil || !strings.EqualFold(link.Data, r.method) || strings.Contains(encodings, "SOAP") && !strings.Contains(encodings, "XML") {
			continue
		}
		if target, err := base.Parse(strings.TrimSpace(href.InnerText())); err == nil {
			if endpoint, _, err := ParseEndpoint(target.String()); err == nil {
				return endpoint.String()
			}
		}
	}
	return ""
}
