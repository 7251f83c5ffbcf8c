package fetch

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"
)

var errManyOrigins = errors.New("a user or header is given, but the URLs are on several servers and would all get it; " +
	"give each server a source of its own, or put the credentials in its URLs")

// credentials holds logins, headers, tokens and cookies, each for the one origin
// (scheme, host and port) that may receive it.
type credentials struct {
	headers     map[string]http.Header // by origin
	logins      map[string]*url.Userinfo
	tokenStarts []*url.URL // the start URLs that have tokens
	secrets     []string   // to hide in errors

	mu   sync.Mutex
	jars map[string]*cookiejar.Jar // a jar alone would share cookies between ports
}

func newCredentials(config Config) (*credentials, error) {
	c := &credentials{headers: map[string]http.Header{}, logins: map[string]*url.Userinfo{}, jars: map[string]*cookiejar.Jar{}}
	given := http.Header{}
	for name, values := range config.Header {
		for _, value := range values {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return nil, fmt.Errorf("the header %.20q has characters that HTTP does not allow", name)
			}
			given.Add(name, value)
			c.secrets = append(c.secrets, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
	for _, start := range config.Starts {
		if (config.User != "" || len(given) > 0) && HostName(start) != HostName(config.Starts[0]) {
			return nil, errManyOrigins
		}
		login := start.User
		if _, complete := login.Password(); !complete && config.User != "" {
			login = url.UserPassword(config.User, config.Password)
		} else if !complete && login != nil {
			login = url.UserPassword(login.Username(), config.Password)
		}
		c.add(start, login, given.Clone())
		if tokens := tokenValues(start); tokens != nil {
			c.tokenStarts, c.secrets = append(c.tokenStarts, start), append(c.secrets, tokens...)
		}
	}
	return c, nil
}

func (c *credentials) add(start *url.URL, login *url.Userinfo, header http.Header) {
	if login != nil {
		password, _ := login.Password()
		token := base64.StdEncoding.EncodeToString([]byte(login.Username() + ":" + password))
		header.Set("Authorization", "Basic "+token)
		c.secrets = append(c.secrets, token, password, url.QueryEscape(password))
	}
	for _, trusted := range trustedOrigins(start) {
		if c.logins[trusted] == nil || login != nil && trusted == origin(start) {
			c.headers[trusted], c.logins[trusted] = header, login
		}
	}
}

// trustedOrigins returns where credentials meant for u may go.
func trustedOrigins(u *url.URL) []string {
	origins := []string{origin(u)}
	if u.Port() == "" { // an upgrade to https stays on the same server
		origins = append(origins, origin(&url.URL{Scheme: "https", Host: u.Host}))
	}
	return origins
}

// withoutCredentials prepares req for a redirect away from the origin of from.
// It removes the tokens that the caller added, and refuses to forward a body
// that could be a sign-in form.
func (c *credentials) withoutCredentials(req Request, from *url.URL) (Request, error) {
	if len(req.Body) > 0 && c.logins[origin(from)] != nil {
		return req, errors.New("what is sent with credentials does not go to another server; give that address instead")
	}
	req.Header = req.Header.Clone()
	for _, name := range []string{"Authorization", "Cookie", "X-XSRF-TOKEN"} {
		req.Header.Del(name)
	}
	return req, nil
}

func (c *credentials) authenticate(req *http.Request) {
	if len(c.headers) > 0 {
		maps.Copy(req.Header, c.headers[origin(req.URL)])
	}
	c.addTokens(req.URL)
	for _, cookie := range c.cookies(req.URL) {
		req.AddCookie(cookie)
	}
}

func (c *credentials) cookies(u *url.URL) []*http.Cookie {
	c.mu.Lock()
	defer c.mu.Unlock()
	if jar := c.jars[origin(u)]; jar != nil {
		return jar.Cookies(u)
	}
	return nil
}

// Login returns the user and password given for u's origin, or nil.
func (c *credentials) Login(u *url.URL) *url.Userinfo { return c.logins[origin(u)] }

// Cookie returns the value of a cookie that would be sent to u, or "".
func (c *credentials) Cookie(u *url.URL, name string) string {
	for _, cookie := range c.cookies(u) {
		if cookie.Name == name {
			return cookie.Value
		}
	}
	return ""
}

func (c *credentials) storeCookies(u *url.URL, reply *http.Response) {
	cookies := reply.Cookies()
	if len(cookies) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.jars[origin(u)] == nil {
		c.jars[origin(u)], _ = cookiejar.New(nil) // never fails
	}
	c.jars[origin(u)].SetCookies(u, cookies)
}

// minSecretLength is the shortest secret worth hiding: removing every "a" from a
// message would both spoil it and give the secret away.
const minSecretLength = 4

// Scrub hides credentials that a server has echoed into an error. Client.Do
// already does so for the errors that it returns.
func (c *credentials) Scrub(err error) error { return scrub(err, c.secrets) }

func scrub(err error, secrets []string) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, secret := range secrets {
		if len(secret) >= minSecretLength {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	if text == err.Error() {
		return err
	}
	return &scrubbedError{text, err}
}

type scrubbedError struct {
	text  string
	cause error
}

func (e *scrubbedError) Error() string { return e.text }
func (e *scrubbedError) Unwrap() error { return e.cause }
