package collectors

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/harvest/harvest/internal/geonetwork"
)

// GeoNetwork lists the records of a GeoNetwork catalog.
type GeoNetwork struct {
	URL           string
	Query         string
	BBox          *BBox
	After, Before time.Time
	Selects       []string
	Native        bool
}

// Describe implements [Collector].
func (g GeoNetwork) Describe() (Source, error) {
	at, err := geonetwork.ParseLocation(g.URL)
	if err != nil {
		return Source{}, err
	}
	return Source{Name: "geonetwork " + at.Name(), URLs: []string{g.URL}}, nil
}

// Collect implements [Collector].
func (g GeoNetwork) Collect(context.Context, *Session) iter.Seq2[Ref, error] {
	return func(yield func(Ref, error) bool) { yield(Ref{}, errors.ErrUnsupported) }
}
