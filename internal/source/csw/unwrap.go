package csw

import (
	"fmt"

	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/record/iso"
)

// Unwrap returns the one record in body, if body is a CSW response.
func Unwrap(body []byte, maxDepth int) (record *iso.Record, isResponse bool, err error) {
	client := Client{MaxDepth: maxDepth, MaxRecordSize: 2 * int64(len(body)+1024)} // the body has passed its limit
	for _, shape := range []response{byIDResponse, recordsResponse} {
		switch page, err := client.parse(body, shape); {
		case err != nil:
		case len(page.Items) != 1:
			return nil, true, &reply.UnexpectedError{Got: fmt.Sprintf("a CSW reply with %d records", len(page.Items)), Wanted: "one"}
		case page.Items[0].NotISO != "":
			return nil, true, &reply.UnexpectedError{Got: "a CSW reply with " + page.Items[0].NotISO, Wanted: "an ISO record"}
		default:
			return page.Items[0].Record, true, page.Items[0].Err
		}
	}
	return nil, false, nil
}
