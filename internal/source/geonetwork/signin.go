package geonetwork

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/record/xmlscan"
	"github.com/harvest/harvest/internal/source/csw"
)

var errAnonymous = errors.New("the catalog did not accept the credentials and would show only public records; check the user and password, or the token")

// SignsIn reports whether header holds a token or the cookie of a session.
func SignsIn(header http.Header) bool {
	for name, values := range header {
		if strings.EqualFold(name, "Authorization") ||
			strings.EqualFold(name, "Cookie") && strings.Contains(strings.Join(values, ";"), "JSESSIONID=") {
			return true
		}
	}
	return false
}

func (s *Site) checkUser(ctx context.Context) error {
	if !s.signsIn {
		return nil
	}
	login, how := s.client.Login(s.Base), "with the given header"
	if login != nil {
		how = fmt.Sprintf("as %q", login.Username())
	}
	if err := s.signIn(ctx, login); err != nil {
		return fmt.Errorf("signing in %s: %w", how, err)
	}
	return nil
}

// signIn makes sure that the catalog knows the user. Its public services never
// challenge: to an anonymous user they just show less. login is nil if a header signs in.
func (s *Site) signIn(ctx context.Context, login *url.Userinfo) error {
	switch {
	case s.Version.AtLeast(3, 2):
		return s.checkUserByAPI(ctx)
	case s.Version.AtLeast(2, 10), s.Version.Known() && login == nil:
		return s.checkUserByInfo(ctx)
	case s.Version.Known():
		return s.openSession(ctx, login)
	}
	if err := s.checkUserByAPI(ctx); !csw.Blocked(err) || s.badLogin(err) {
		return err
	}
	return s.checkUserByInfo(ctx)
}

func (s *Site) checkUserByAPI(ctx context.Context) error {
	return s.ask(ctx, s.request(s.API("me"), jsonType), func(body []byte) error {
		var me struct{ Username string }
		if len(body) > 0 { // an anonymous user gets 204
			if err := decodeJSON(body, "the user's profile", &me); err != nil {
				return err
			}
		}
		if me.Username == "" {
			return errAnonymous
		}
		return nil
	})
}

func (s *Site) checkUserByInfo(ctx context.Context) error {
	return s.ask(ctx, s.request(s.service("xml.info?type=me"), xmlType), func(body []byte) error {
		info, err := reply.Parse(body, "the user's profile", "info")
		if err == nil && xmlquery.FindOne(info, "me[@authenticated='true']") == nil {
			return errAnonymous
		}
		return err
	})
}

// openSession gets the cookie of versions that ignore Basic credentials.
func (s *Site) openSession(ctx context.Context, login *url.Userinfo) error {
	password, _ := login.Password()
	body := fmt.Appendf(nil, "<request><username>%s</username><password>%s</password></request>",
		xmlscan.Escape(login.Username()), xmlscan.Escape(password))
	// A wrong password is answered with status 500, and repeating it may lock the account.
	err := s.probe(ctx, s.post(s.service("xml.user.login"), xmlType, body), func(body []byte) error {
		_, err := reply.Parse(body, "a session", "ok")
		return err
	})
	if csw.Refused(err) {
		return fmt.Errorf("%w; check the user and password", err)
	}
	return err
}
