package dap

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/record/cf"
	"github.com/harvest/harvest/internal/record/xmlscan"
)

// pydapValue is an attribute's value in pydap's DMR, where nothing is escaped.
var pydapValue = regexp.MustCompile(`(?s)<Value>(.*?)</Value>`)

// pydapHeader takes the header from the DMR, for a file whose netCDF-4 strings
// pydap cannot put into a DDS. Values still come by DAP2 only.
func (r *remote) pydapHeader(ctx context.Context) (*header, error) {
	h, err := get(ctx, r, ".dmr", "", nil, func(body []byte) (*header, error) {
		return parseDMR(pydapValue.ReplaceAllFunc(body, func(element []byte) []byte {
			return []byte("<Value>" + xmlscan.Escape(cleanText(string(pydapValue.FindSubmatch(element)[1]))) + "</Value>")
		}))
	})
	if err != nil {
		return nil, err
	}
	for v := range h.arrays {
		h.arrays[v] = array{path: escapeDots(url.PathEscape(v.Name))}
	}
	return h, nil
}

// numpyFill is what pydap sends for a missing value of an axis.
const numpyFill = 999999

// adaptToPydap allows for how pydap 3.5 reads netCDF files.
func (h *header) adaptToPydap() {
	for v, a := range h.arrays {
		switch {
		case len(v.Dimensions) == 0:
			a.suffix = "[0]" // without which it fails on a scalar
		case v.IsAxis(): // it unpacks these, and keeps the attributes that say how
			v.Attributes = slices.DeleteFunc(slices.Clone(v.Attributes), func(a cf.Attribute) bool {
				return slices.Contains([]string{"scale_factor", "add_offset", "missing_value"}, a.Name) || strings.HasPrefix(a.Name, "valid_")
			})
			v.Attributes = append(v.Attributes, cf.Number("missing_value", numpyFill))
			a.mayHoldMore = true
		case v.Size() > cf.MaxValues || v.Type == cf.String: // it fails on these, so keep them from the rest
			a.group = "fails"
		}
		h.arrays[v] = a
	}
}
