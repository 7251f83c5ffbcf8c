package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/memory"
)

// StatusError reports a reply whose status is no success.
type StatusError struct {
	Code int
	Body []byte // up to reply.HeadSize bytes of it

	retryAfter time.Duration
}

func (e *StatusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Code, http.StatusText(e.Code)))
	if len(e.Body) > 0 {
		text += ", with " + reply.Describe(e.Body)
	}
	switch e.Code {
	case http.StatusUnauthorized:
		text += "; check the user and password"
	case http.StatusTooManyRequests:
		text += "; try a lower --rate or fewer --workers"
	}
	return text
}

// Status returns the HTTP status that err reports, or zero.
func Status(err error) int {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Code
	}
	return 0
}

// Unreachable reports whether err means that no whole reply came, as opposed
// to a reply that refuses.
func Unreachable(err error) bool {
	return is[*transientError](err) || is[*timeoutError](err) || is[*hostDownError](err) || is[*permanentError](err) ||
		errors.Is(err, memory.ErrNoRoom)
}

// NoSuchHost reports whether DNS has said that the host does not exist.
func NoSuchHost(err error) bool { return is[noHostError](err) }

type noHostError string

func (host noHostError) Error() string { return "there is no host " + string(host) + "; check the URL" }

var errCutOff = errors.New("the reply was cut off")

// CutOff reports whether err means that the server closed the connection before its reply had ended.
func CutOff(err error) bool { return errors.Is(err, errCutOff) }

type redirect struct {
	status   int
	location string
}

func (r *redirect) Error() string { return fmt.Sprintf("HTTP %d", r.status) }

type timeoutError struct {
	how   string
	after time.Duration
}

func (e *timeoutError) Error() string {
	return fmt.Sprintf("timed out: the reply %s for %v; raise --timeout if the server is only slow", e.how, e.after)
}

// transientError is a connection failure that a retry may fix.
type transientError struct{ cause error }

func (e *transientError) Error() string { return "the connection failed: " + e.cause.Error() }
func (e *transientError) Unwrap() error { return e.cause }

// permanentError is a connection failure that would recur on every try.
type permanentError struct{ error }

func (e *permanentError) Unwrap() error { return e.error }

type hostDownError struct {
	host  string
	cause error
}

func (e *hostDownError) Error() string {
	return fmt.Sprintf("not requested, as %s keeps failing (%v)", e.host, e.cause)
}

// connectionError classifies a transport's error, and strips the port numbers
// that would make equal failures look different.
func connectionError(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	if cause := explainTLS(err); cause != nil {
		return &permanentError{cause}
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return &permanentError{noHostError(dns.Name)}
	}
	if refused, ok := errors.AsType[*permanentError](err); ok {
		return refused
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutOff
	}
	return &transientError{err}
}

// isHostFailure reports whether err may mean that the host is in trouble.
func isHostFailure(err error) bool {
	code := Status(err)
	return is[*transientError](err) || is[*timeoutError](err) || code == http.StatusTooManyRequests ||
		code == http.StatusRequestTimeout || code >= 500 && code != http.StatusNotImplemented
}

// isTimeout reports whether a reply stalled or a connection was never made.
// TimedOut reports whether a request was sent and waited for in vain.
func TimedOut(err error) bool {
	failed, ok := errors.AsType[net.Error](err)
	return ok && failed.Timeout() || is[*timeoutError](err)
}

// isOverload reports whether err is a refusal that one bad dataset does not cause.
func isOverload(err error) bool {
	code := Status(err)
	return code == http.StatusTooManyRequests || code == http.StatusServiceUnavailable || code == http.StatusGatewayTimeout
}

func isRetryable(err error) bool { return isHostFailure(err) || errors.Is(err, io.ErrUnexpectedEOF) }

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
