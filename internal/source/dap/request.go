package dap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
)

// remote is one dataset at one URL, for one goroutine.
type remote struct {
	*Client
	url     string
	isPydap bool // known from the first reply
}

// errBreaksOff is how pydap fails on what it cannot write, such as text that
// is not ASCII: it has sent status 200 by then. Only that it does so twice at
// the same byte tells it from a lost connection.
var errBreaksOff = errors.New("the server breaks off its reply at the same byte each time")

// get requests one of a dataset's replies and parses it. It does not try again
// after a failure that isLasting, if given, accepts.
func get[T any](ctx context.Context, r *remote, suffix, query string, isLasting func(error) bool, parse func([]byte) (T, error)) (result T, err error) {
	path, ownQuery, _ := strings.Cut(r.url, "?")
	req := fetch.Request{
		URL:    strings.TrimSuffix(path+suffix+"?"+strings.Trim(query+"&"+ownQuery, "&"), "?"),
		Header: http.Header{"Accept": {"*/*"}}, MaxSize: r.MaxReplySize, SizeFlag: r.SizeFlag, IsLasting: isLasting,
	}
	if suffix != ".dods" && suffix != ".dap" && r.MaxHeaderSize > 0 {
		req.MaxSize = r.MaxHeaderSize
	}
	brokeAt := -1
	err = r.HTTP.Do(ctx, req, func(resp *fetch.Response) error {
		r.isPydap = strings.HasPrefix(resp.Header.Get("OPeNDAP-Server")+resp.Header.Get("XDODS-Server"), "pydap")
		var body bytes.Buffer
		_, err := body.ReadFrom(resp)
		if err == nil {
			result, err = parse(body.Bytes())
		} else if r.isPydap && fetch.CutOff(err) {
			if brokeAt == body.Len() {
				return errBreaksOff
			}
			brokeAt = body.Len()
		}
		return err
	})
	if err != nil {
		err = fmt.Errorf("reading %s: %w", suffix, inServersWords(err))
	}
	return result, err
}
