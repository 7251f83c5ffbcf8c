package csw

import (
	"errors"
	"fmt"

	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/record/iso"
)

// Unwrap reads the reply to a record's URL: the record itself, or a CSW envelope
// around just that record.
func Unwrap(body []byte, maxDepth int) (*iso.Record, error) {
	record, err := iso.Parse(body, maxDepth)
	if _, otherRoot := errors.AsType[*reply.UnexpectedError](err); !otherRoot {
		return record, err
	}
	client := Client{MaxDepth: maxDepth, MaxRecordSize: 2 * int64(len(body)+1024)} // the body has passed its limit
	for _, shape := range []response{byIDResponse, recordsResponse} {
		switch page, envelopeErr := client.parse(body, shape); {
		case envelopeErr != nil:
		case len(page.Items) != 1:
			return nil, fmt.Errorf("got a CSW reply with %d records instead of one", len(page.Items))
		case page.Items[0].Foreign != "":
			return nil, fmt.Errorf("got a CSW reply with %s instead of an ISO record", page.Items[0].Foreign)
		default:
			return page.Items[0].Record, page.Items[0].Err
		}
	}
	return nil, err
}
