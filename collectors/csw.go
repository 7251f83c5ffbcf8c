package collectors

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/harvest/harvest/internal/fetch"
)

// CSW lists the records of a CSW 2.0.2 service.
type CSW struct {
	URL           string
	Query         string
	BBox          *BBox
	After, Before time.Time
	Selects       []string
	OutputSchema  string
	PageSize      int
}

// Describe implements [Collector].
func (c CSW) Describe() (Source, error) {
	u, err := fetch.ParseURL(c.URL)
	if err != nil {
		return Source{}, err
	}
	return Source{Name: "csw " + fetch.HostName(u) + u.Path, URLs: []string{c.URL}}, nil
}

// Collect implements [Collector].
func (c CSW) Collect(context.Context, *Session) iter.Seq2[Ref, error] {
	return func(yield func(Ref, error) bool) { yield(Ref{}, errors.ErrUnsupported) }
}
