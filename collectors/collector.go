// Package collectors lists the ISO records that a server offers: THREDDS
// catalogs, GeoNetwork, CSW, web accessible folders and plain lists of URLs.
//
// To list, range over [Collect]. To download, give a [Collector] to a
// downloader.XmlDownloader. To harvest another kind of server, implement
// [Collector] with a [Session], as the collectors here do.
package collectors

import (
	"context"
	"errors"
	"iter"

	"github.com/harvest/harvest/internal/fetch"
)

// Collector lists the records of one source.
type Collector interface {
	// Describe checks the collector's settings and says what it harvests,
	// without going online.
	Describe() (Source, error)

	// Collect yields each record once, as it is found. A branch that fails is
	// yielded as an error and the listing goes on, so a listing is complete
	// exactly when it ends without any error; a cancelled one ends with the
	// context's. Leaving the loop early stops all work.
	Collect(ctx context.Context, session *Session) iter.Seq2[Ref, error]
}

// Verifier is a [Collector] whose source can be asked about single records. The
// downloader asks before it prunes, and keeps what the listing only missed.
type Verifier interface {
	// Verify reports, for each of the [Ref.URL]s of records that an earlier
	// listing gave and this one did not, whether the source still offers it under
	// the collector's present filters. An error means that it could not tell.
	//
	// It is called after Collect has ended, with at most 50 URLs, and from several
	// goroutines at once.
	Verify(ctx context.Context, session *Session, urls []string) (offered []bool, err error)
}

// Source describes a collector to the session and the folder that serve it.
type Source struct {
	// Name identifies the source from run to run, whatever its filters. It
	// holds no credentials.
	Name string
	// URLs are the start URLs. Credentials go to their origins only.
	URLs []string
	// Scope tells apart the catalogs on one host, if the same [Ref.Key] may
	// stand for different records in them.
	Scope string
	// Filter is any text that changes whenever the filters do. It tells a
	// narrower harvest from records that were withdrawn.
	Filter string
	// Variant is any text that changes whenever the same record would arrive in
	// another form, such as another schema.
	Variant string
	// MayBeEmpty is set when a date or search filter would explain finding nothing.
	MayBeEmpty bool
	// Advice is what to tell the user if the server offers or serves no record at all.
	Advice string
}

// Collect lists the records of one source, in a session of its own.
func Collect(ctx context.Context, collector Collector, network Network) iter.Seq2[Ref, error] {
	return func(yield func(Ref, error) bool) {
		session, err := new(Pool).Open(collector, network)
		if err != nil {
			yield(Ref{}, err)
			return
		}
		defer session.Close()
		collector.Collect(ctx, session)(yield)
	}
}

// Error is a failure at one URL.
type Error struct {
	URL string
	Err error
}

func (e *Error) Error() string { return e.URL + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Status returns the HTTP status that the server answered with, or zero if
// that was not the problem.
func (e *Error) Status() int { return fetch.Status(e.Err) }

// withoutURL returns the cause of an error from [Session.Do], for a caller that
// words it further or names another URL.
func withoutURL(err error) error {
	if located, ok := err.(*Error); ok {
		return located.Err
	}
	return err
}

// errorAt ties err to a URL, unless it has one.
func errorAt(url string, err error) error {
	if _, located := errors.AsType[*Error](err); located || err == nil || url == "" {
		return err
	}
	return &Error{URL: fetch.WithoutTokens(url), Err: err}
}
