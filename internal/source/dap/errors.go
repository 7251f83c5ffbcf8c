package dap

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
)

// ErrUnsupported says that a server can never describe a dataset by the
// protocols that it lists. Every other failure may pass.
var ErrUnsupported = errors.New("the server cannot serve this dataset by DAP2, and lists no DAP4")

// serverError is an error document of either protocol.
type serverError struct {
	message string
	status  *fetch.StatusError // nil if it came with 200, as from GrADS
}

func (e *serverError) Error() string {
	if e.status == nil {
		return fmt.Sprintf("the server says %.300q", e.message)
	}
	return fmt.Sprintf("%v: the server says %.300q", &fetch.StatusError{Code: e.status.Code}, e.message)
}

func (e *serverError) Unwrap() error {
	if e.status == nil {
		return nil
	}
	return e.status
}

var errorMessage = regexp.MustCompile(`(?s)^\s*Error\s*\{.*?message\s*=\s*"(.*)"|^\s*(?:<\?.*?\?>\s*)?<Error\b.*?<Message>(.*?)</Message>`)

// errorIn returns the error that body holds, or nil.
func errorIn(body []byte) *serverError {
	match := errorMessage.FindSubmatch(body[:min(len(body), reply.HeadSize)])
	if match == nil {
		return nil
	}
	message := strings.ReplaceAll(string(match[1]), `\"`, `"`) + html.UnescapeString(string(match[2]))
	return &serverError{message: strings.Join(strings.Fields(cleanText(message)), " ")}
}

// notA reports that body is not the wanted kind of reply.
func notA(body []byte, wanted string) error {
	if err := errorIn(body); err != nil {
		return err
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return errCutOff
	}
	return reply.Unexpected(body, wanted)
}

// appendedError returns the error that TDS appends when it fails partway
// through a reply. It could otherwise be taken for values.
func appendedError(data []byte) error {
	if at := bytes.LastIndex(data, []byte("Error {")); at >= 0 {
		if err := errorIn(data[at:]); err != nil {
			return err
		}
	}
	return nil
}

// inServersWords replaces a failing status by the error document that came with it.
func inServersWords(err error) error {
	if status, ok := errors.AsType[*fetch.StatusError](err); ok {
		if said := errorIn(status.Body); said != nil {
			said.status = status
			return said
		}
	}
	return err
}

// How servers say that a file has types which DAP2 lacks, such as Int64.
const (
	tdsRefusal   = "NcDDS Variable data type"
	hyraxRefusal = "cannot be represented in DAP2"
)

// tdsUnknownName is what TDS says of a variable that it lists, if its name has
// brackets or letters beyond ASCII.
const tdsUnknownName = "was not found in the dataset"

func says(err error, words string) bool {
	if said, ok := errors.AsType[*serverError](err); ok {
		return strings.Contains(said.message, words)
	}
	status, ok := errors.AsType[*fetch.StatusError](err)
	return ok && bytes.Contains(status.Body, []byte(words))
}

func refusesTypes(err error) bool { return says(err, tdsRefusal) || says(err, hyraxRefusal) }

// isBare500 reports whether err is how TDS fails every request for values of a
// file that has an empty dimension.
func isBare500(err error) bool {
	status, ok := errors.AsType[*fetch.StatusError](err)
	return ok && status.Code == http.StatusInternalServerError && len(status.Body) == 0
}
