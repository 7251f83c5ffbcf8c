// Package publish makes a catalog follow a folder of records.
package publish

import (
	"context"
	"errors"
)

// Run publishes the records in dir to t. The report is never nil. An error
// means that the run could not start or go on.
func Run(ctx context.Context, dir string, t Target) (*Report, error) {
	return &Report{}, errors.ErrUnsupported
}
