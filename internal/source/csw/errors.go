package csw

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
)

// Retryable marks an error in a reply as one that fetch should try again after.
func Retryable(err error) error { return retryable{err} }

type retryable struct{ error }

func (e retryable) Unwrap() []error { return []error{e.error, io.ErrUnexpectedEOF} }

// Refused reports whether the server turned down what was asked, so that asking
// for less or for something else may work. It is false for trouble that would
// meet any request: a dead or busy host, a login page, a reply that breaks off.
func Refused(err error) bool {
	switch fetch.Status(err) {
	case http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return false
	}
	return err != nil && !fetch.Unreachable(err) && !errors.Is(err, io.ErrUnexpectedEOF) &&
		!errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded)
}

// Blocked reports whether err says that a service is absent or closed to the
// caller. Many servers say so with a login page.
func Blocked(err error) bool {
	switch fetch.Status(err) {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
		http.StatusGone, http.StatusNotImplemented:
		return true
	}
	return isWebPage(err)
}

// isWebPage reports whether err says that HTML came in place of the reply.
func isWebPage(err error) bool {
	unexpected, ok := errors.AsType[*reply.UnexpectedError](err)
	return ok && strings.HasPrefix(unexpected.Got, "an HTML page")
}

// unconvertibleError is GeoNetwork's refusal of a record that it cannot put into the
// output schema. schema is empty if a conversion exists and has failed.
type unconvertibleError struct {
	error
	id, schema string
}

func (e *unconvertibleError) Unwrap() error { return e.error }

const apostrophe = `(?:'|&apos;|&#39;)`

var (
	unconvertibleText = regexp.MustCompile(`[Mm]etadata with (?:id )?` + apostrophe + `(.*?)` + apostrophe + `(?: \(([^)]+)\))?`)
	positionText      = regexp.MustCompile(`(?i)start ?position`)
	schemaLocator     = regexp.MustCompile(`(?i)locator=["']outputschema["']`)

	errSchema = errors.New("the service's capabilities list the output schemas that it offers")
)

// refusal adds to err what the words of the reply reveal.
func refusal(words []byte, err error) error {
	words = words[:min(len(words), 1<<20)] // searching a swollen reply would take many seconds
	if found := unconvertibleText.FindSubmatch(words); found != nil {
		return &unconvertibleError{err, string(found[1]), string(found[2])}
	}
	if schemaLocator.Match(words) {
		return fmt.Errorf("%w; %w", err, errSchema)
	}
	if bytes.Contains(words, []byte("retry later")) {
		return Retryable(err)
	}
	return err
}

// IsISOSchema reports whether records of a schema, as GeoNetwork names it, are
// ISO 19115 or may be.
func IsISOSchema(name string) bool {
	return name == "" || strings.HasPrefix(name, "iso19139") || strings.HasPrefix(name, "iso19115")
}
