// Package dap describes a dataset that an OPeNDAP server offers by DAP2 or
// DAP4: its header, and its extent from the values of its coordinates.
package dap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/cf"
)

// HTTP sends the requests. A *fetch.Client is one.
type HTTP interface {
	Do(ctx context.Context, req fetch.Request, read func(*fetch.Response) error) error
}

// Client reads datasets. It is safe for concurrent use.
type Client struct {
	HTTP HTTP
	// MaxReplySize limits each reply, and SizeFlag names the flag that raises it.
	MaxReplySize int64
	SizeFlag     string
	// MaxHeaderSize, if set, takes its place for replies without values, which take far more once parsed.
	MaxHeaderSize int64
}

// Address holds a dataset's URLs, without a suffix such as ".das". One may be empty.
type Address struct{ DAP2, DAP4 string }

// Description is what a server tells of a dataset.
type Description struct {
	Dataset  *cf.Dataset
	Extent   cf.Extent
	Protocol string // "DAP2" or "DAP4"
	// Unread says why the server can never give some of the coordinates, if so.
	// Attributes then stand in for them.
	Unread string
}

// Describe reads a dataset's header and coordinates, one request at a time:
// three by DAP2 or two by DAP4, and more only for very large coordinates.
// If any fails, so does Describe. See [ErrUnsupported].
func (c *Client) Describe(ctx context.Context, at Address) (*Description, error) {
	var empty []*cf.Variable
	if at.DAP2 != "" {
		description, err := (&remote{Client: c, url: at.DAP2}).describeDAP2(ctx, at.DAP4 != "")
		if says(err, hyraxRefusal) {
			at.DAP4 = cmp.Or(at.DAP4, at.DAP2) // Hyrax lists one service for both
		}
		if err != errNeedsDAP4 && !refusesTypes(err) && !errors.Is(err, errBreaksOff) {
			return description, err
		} else if at.DAP4 == "" {
			return nil, fmt.Errorf("%w: %w", ErrUnsupported, err)
		} else if description != nil {
			empty = slices.DeleteFunc(description.Dataset.Variables, func(v *cf.Variable) bool { return v.Size() > 0 })
		}
	}
	description, err := (&remote{Client: c, url: at.DAP4}).describeDAP4(ctx)
	// TDS leaves the variables that have an empty dimension out of DAP4.
	if err == nil && !hasEmptyDimension(description.Dataset) {
		description.Dataset.Variables = append(description.Dataset.Variables, empty...)
	}
	return description, err
}

var errNeedsDAP4 = errors.New("DAP2 cannot give the coordinates")

func (r *remote) describeDAP2(ctx context.Context, hasDAP4 bool) (*Description, error) {
	h, err := r.dap2Header(ctx, hasDAP4)
	if err != nil {
		return nil, err
	}
	if hasDAP4 && hasEmptyDimension(&h.dataset) {
		return &Description{Dataset: &h.dataset}, errNeedsDAP4
	}
	if r.isPydap {
		h.adaptToPydap()
	}
	isLasting := func(err error) bool { return isBare500(err) && hasEmptyDimension(&h.dataset) }
	description := &Description{Dataset: &h.dataset, Protocol: "DAP2"}
	description.Extent, err = h.dataset.Extent(cf.MaxTotalValues, h.reader(0, func(batch []cf.Selection) (map[string]cf.Values, error) {
		values, err := get(ctx, r, ".dods", h.constraint(batch, ","), isLasting, parseDODS)
		switch {
		case isLasting(err):
			description.Unread = "the server gives no values by DAP2 for a file with an empty dimension"
		case errors.Is(err, errBreaksOff), says(err, tdsUnknownName):
			description.Unread = "the server cannot send some of the coordinates"
		default:
			return values, err
		}
		return nil, nil
	}))
	if err != nil {
		return nil, err
	}
	return description, nil
}

func (r *remote) dap2Header(ctx context.Context, hasDAP4 bool) (*header, error) {
	declarations, err := get(ctx, r, ".dds", "", refusesTypes, parseDDS)
	if errors.Is(err, errBreaksOff) {
		return r.pydapHeader(ctx)
	} else if err != nil {
		return nil, err
	}
	if hasDAP4 && lacksTime(&joinDAP2(declarations, new(container)).dataset) {
		return nil, errNeedsDAP4
	}
	parse := parseDAS
	if r.isPydap {
		parse = parsePydapDAS
	}
	das, err := get(ctx, r, ".das", "", refusesTypes, parse)
	if err != nil {
		return nil, err
	}
	return joinDAP2(declarations, das), nil
}

func hasEmptyDimension(d *cf.Dataset) bool {
	return slices.ContainsFunc(d.Variables, func(v *cf.Variable) bool { return v.Size() == 0 })
}

// lacksTime reports whether there is a dimension "time" and no variable for it,
// as when Hyrax leaves out an Int64.
func lacksTime(d *cf.Dataset) bool {
	return slices.ContainsFunc(d.Dimensions(), func(dim cf.Dimension) bool { return dim.Name == "time" }) &&
		!slices.ContainsFunc(d.Variables, func(v *cf.Variable) bool { return strings.Contains(strings.ToLower(v.Name), "time") })
}

func (r *remote) describeDAP4(ctx context.Context) (*Description, error) {
	h, err := get(ctx, r, ".dmr.xml", "", nil, parseDMR)
	if err != nil {
		return nil, err
	}
	request := func(batch []cf.Selection) (map[string]cf.Values, error) {
		return get(ctx, r, ".dap", "dap4.ce="+h.constraint(batch, ";"), nil, parseDAP)
	}
	extent, err := h.dataset.Extent(cf.MaxTotalValues, h.reader(0, request))
	if errors.Is(err, errGarbled) { // so ask for a chunk at a time, and for less in all
		extent, err = h.dataset.Extent(cf.MaxValues, h.reader(tdsChunkSize, request))
	}
	if err != nil {
		return nil, err
	}
	return &Description{Dataset: &h.dataset, Extent: extent, Protocol: "DAP4"}, nil
}
