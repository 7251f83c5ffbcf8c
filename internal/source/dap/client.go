// Package dap describes a dataset that an OPeNDAP server offers by DAP2 or
// DAP4: its header, and its extent from the values of its coordinates.
package dap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/cf"
)

// HTTP sends the requests. A *fetch.Client is one.
type HTTP interface {
	ReadAll(ctx context.Context, req fetch.Request, read func(body []byte, from *url.URL) error) error
}

// Client reads datasets. It is safe for concurrent use.
type Client struct {
	HTTP HTTP
	// MaxReplySize limits each reply, and SizeFlag names the flag that raises it.
	MaxReplySize int64
	SizeFlag     string
}

// Address holds a dataset's URLs, without a suffix such as ".das". One may be empty.
type Address struct{ DAP2, DAP4 string }

// Description is what a server tells of a dataset.
type Description struct {
	Dataset  *cf.Dataset
	Extent   cf.Extent
	Protocol string // "DAP2" or "DAP4"
	// Unread says why the server can never give the coordinates, if so. Extent
	// is then from attributes.
	Unread string
}

// Describe reads a dataset's header and coordinates, one request at a time:
// three by DAP2, or else two by DAP4, and a few more for very large coordinates.
// If any fails, so does Describe. See [ErrUnsupported].
func (c *Client) Describe(ctx context.Context, at Address) (*Description, error) {
	if at.DAP2 == "" {
		return c.describeDAP4(ctx, at.DAP4)
	}
	description, err := c.describeDAP2(ctx, at)
	if says(err, hyraxRefusal) {
		at.DAP4 = cmp.Or(at.DAP4, at.DAP2) // Hyrax lists one service for both
	}
	switch {
	case err != errNeedsDAP4 && !refusesTypes(err):
		return description, err
	case at.DAP4 == "":
		return nil, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	return c.describeDAP4(ctx, at.DAP4)
}

var errNeedsDAP4 = errors.New("DAP2 cannot give the coordinates")

func (c *Client) describeDAP2(ctx context.Context, at Address) (*Description, error) {
	declarations, err := get(ctx, c, at.DAP2, ".dds", "", refusesTypes, func(body []byte) ([]*declaration, error) {
		declarations, _, err := parseDDS(body, "a DDS")
		return declarations, err
	})
	if err != nil {
		return nil, err
	}
	dimensions := joinDAP2(declarations, new(container)).dataset
	hasEmpty := slices.ContainsFunc(dimensions.Variables, func(v *cf.Variable) bool { return v.Size() == 0 })
	if at.DAP4 != "" && (hasEmpty || lacksTime(&dimensions)) {
		return nil, errNeedsDAP4
	}
	das, err := get(ctx, c, at.DAP2, ".das", "", refusesTypes, parseDAS)
	if err != nil {
		return nil, err
	}
	h := joinDAP2(declarations, das)
	isLasting := func(err error) bool { return hasEmpty && isBare500(err) }
	description, err := h.describe("DAP2", func(selections []cf.Selection) (map[string]cf.Values, error) {
		return get(ctx, c, at.DAP2, ".dods", h.constraint(selections, ","), isLasting, parseDODS)
	})
	if isLasting(err) {
		return &Description{
			Dataset: &h.dataset, Extent: h.dataset.StatedExtent(), Protocol: "DAP2",
			Unread: "the server gives no values by DAP2 for a file with an empty dimension",
		}, nil
	}
	return description, err
}

// lacksTime reports whether there is a dimension "time" and no variable for it,
// as when Hyrax leaves out an Int64.
func lacksTime(d *cf.Dataset) bool {
	return slices.ContainsFunc(d.Dimensions(), func(dim cf.Dimension) bool { return dim.Name == "time" }) &&
		!slices.ContainsFunc(d.Variables, func(v *cf.Variable) bool { return strings.Contains(strings.ToLower(v.Name), "time") })
}

func (c *Client) describeDAP4(ctx context.Context, base string) (*Description, error) {
	h, err := get(ctx, c, base, ".dmr.xml", "", nil, parseDMR)
	if err != nil {
		return nil, err
	}
	return h.describe("DAP4", func(selections []cf.Selection) (map[string]cf.Values, error) {
		return get(ctx, c, base, ".dap", "dap4.ce="+h.constraint(selections, ";"), nil, parseDAP)
	})
}

// get requests one of a dataset's replies and parses it. It does not try again
// after a failure that isLasting, if given, accepts.
func get[T any](ctx context.Context, c *Client, base, suffix, query string, isLasting func(error) bool, parse func([]byte) (T, error)) (result T, err error) {
	path, ownQuery, _ := strings.Cut(base, "?")
	req := fetch.Request{
		URL:    strings.TrimSuffix(path+suffix+"?"+strings.Trim(query+"&"+ownQuery, "&"), "?"),
		Header: http.Header{"Accept": {"*/*"}}, MaxSize: c.MaxReplySize, SizeFlag: c.SizeFlag, IsLasting: isLasting,
	}
	err = c.HTTP.ReadAll(ctx, req, func(body []byte, _ *url.URL) error {
		result, err = parse(body)
		return err
	})
	if err != nil {
		err = fmt.Errorf("reading %s: %w", suffix, inServersWords(err))
	}
	return result, err
}
