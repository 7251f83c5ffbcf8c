package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
)

// A THREDDS server reads credentials only at /restrictedAccess/ROLE, and keeps the
// result in a session. It sends clients there with a Location, under status 307 or,
// from its ISO service, 500. The redirect back is never followed: the session holds
// just one address for it, so concurrent requests would get each other's replies.

// restrictedError is a reply that asks the client to sign in.
type restrictedError struct {
	page  *url.URL
	reply *http.Response // for its cookies
}

func (e *restrictedError) Error() string {
	return "the dataset is restricted, and signing in at " + e.page.Path + " did not open it; if the server signs in over https, give its https address"
}

// restriction returns an error if reply asks the client to sign in. Only the path
// of the page is believed, as a server behind a proxy writes its own name.
func restriction(target *url.URL, reply *http.Response) error {
	location := reply.Header.Get("Location")
	if !strings.Contains(location, "/restrictedAccess/") || strings.Contains(target.Path, "/restrictedAccess/") {
		return nil
	}
	page, err := Resolve(target, location)
	if err != nil {
		return nil
	}
	return &restrictedError{&url.URL{Scheme: target.Scheme, Host: target.Host, Path: page.Path}, reply}
}

// signIns lets one request sign in for all.
type signIns struct {
	done     atomic.Int64
	mu       sync.Mutex
	refusals map[string]error // by page; asking again could lock the account
}

// sendSignedIn is send, but signs in and asks again if the server wants that.
func (c *Client) sendSignedIn(ctx context.Context, req Request, target *url.URL, try attempt, read func(*Response) error) error {
	const maxSignIns = 2 // the first may be another request's, whose session has since ended
	for n := 0; ; n++ {
		done := c.signIns.done.Load()
		err := c.send(ctx, req, target, try, read)
		restricted, ok := errors.AsType[*restrictedError](err)
		if !ok {
			return err
		}
		if n == maxSignIns {
			return c.refuse(restricted.page, err)
		}
		if err := c.signIn(ctx, restricted, done); err != nil {
			return err
		}
	}
}

// signIn does nothing if there has been a sign-in since the request was sent. That
// request's new session is then dropped, so that it cannot replace the signed-in one.
func (c *Client) signIn(ctx context.Context, restricted *restrictedError, doneBefore int64) error {
	s, page := &c.signIns, restricted.page
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal := s.refusals[page.String()]; refusal != nil || s.done.Load() != doneBefore {
		return refusal
	}
	c.storeCookies(page, restricted.reply)
	if len(c.headers[origin(page)]) == 0 {
		return errors.New("the dataset is restricted; sign in with --user")
	}
	err := c.send(ctx, Request{}, page, attempt{isLast: true, timeout: c.config.Timeout}, func(*Response) error { return nil })
	if err == nil || is[*redirect](err) {
		s.done.Add(1)
		return nil
	}
	err = fmt.Errorf("the dataset is restricted, and signing in at %s failed: %w", page.Path, err)
	if code := Status(err); code == http.StatusUnauthorized || code == http.StatusForbidden {
		// The status is the page's. As the record's it would read as a service that is off.
		s.remember(page, errors.New(err.Error()))
		return s.refusals[page.String()]
	}
	return err
}

func (c *Client) refuse(page *url.URL, err error) error {
	c.signIns.mu.Lock()
	defer c.signIns.mu.Unlock()
	c.signIns.remember(page, err)
	return err
}

func (s *signIns) remember(page *url.URL, refusal error) {
	if s.refusals == nil {
		s.refusals = map[string]error{}
	}
	s.refusals[page.String()] = refusal
}
