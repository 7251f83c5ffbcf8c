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

// vault holds credentials and cookies, each for the one origin it belongs to.
type vault struct {
	headers map[string]http.Header // by origin
	logins  map[string]*url.Userinfo
	secrets []string

	mu   sync.Mutex
	jars map[string]*cookiejar.Jar // a jar alone would share cookies between ports
}

func newVault(config Config) (*vault, error) {
	v := &vault{headers: map[string]http.Header{}, logins: map[string]*url.Userinfo{}, jars: map[string]*cookiejar.Jar{}}
	given := http.Header{}
	for name, values := range config.Header {
		for _, value := range values {
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return nil, fmt.Errorf("the header %.20q has characters that HTTP does not allow", name)
			}
			given.Add(name, value)
			v.secrets = append(v.secrets, value[strings.LastIndexByte(value, ' ')+1:])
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
		v.trust(start, login, given.Clone())
	}
	return v, nil
}

func (v *vault) trust(start *url.URL, login *url.Userinfo, header http.Header) {
	if login != nil {
		password, _ := login.Password()
		token := base64.StdEncoding.EncodeToString([]byte(login.Username() + ":" + password))
		header.Set("Authorization", "Basic "+token)
		v.secrets = append(v.secrets, token, password, url.QueryEscape(password))
	}
	for _, trusted := range trustedOrigins(start) {
		if v.logins[trusted] == nil || login != nil && trusted == origin(start) {
			v.headers[trusted], v.logins[trusted] = header, login
		}
	}
}

// trustedOrigins returns where credentials meant for u may go.
func trustedOrigins(u *url.URL) []string {
	origins := []string{origin(u)}
	if u.Port() == "" { // the same server, reached more safely
		origins = append(origins, origin(&url.URL{Scheme: "https", Host: u.Host}))
	}
	return origins
}

// disarm returns req, which was made for from, as another origin may see it:
// without the tokens that its caller added. A body may be a sign-in form.
func (v *vault) disarm(req Request, from *url.URL) (Request, error) {
	if len(req.Body) > 0 && v.logins[origin(from)] != nil {
		return req, errors.New("what is sent with credentials does not go to another server; give that address instead")
	}
	req.Header = req.Header.Clone()
	for _, name := range []string{"Authorization", "Cookie", "X-XSRF-TOKEN"} {
		req.Header.Del(name)
	}
	return req, nil
}

func (v *vault) sign(req *http.Request) {
	if len(v.headers) > 0 {
		maps.Copy(req.Header, v.headers[origin(req.URL)])
	}
	for _, cookie := range v.cookies(req.URL) {
		req.AddCookie(cookie)
	}
}

func (v *vault) cookies(u *url.URL) []*http.Cookie {
	v.mu.Lock()
	defer v.mu.Unlock()
	if jar := v.jars[origin(u)]; jar != nil {
		return jar.Cookies(u)
	}
	return nil
}

func (v *vault) keepCookies(u *url.URL, reply *http.Response) {
	cookies := reply.Cookies()
	if len(cookies) == 0 {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.jars[origin(u)] == nil {
		v.jars[origin(u)], _ = cookiejar.New(nil) // never fails
	}
	v.jars[origin(u)].SetCookies(u, cookies)
}

// minSecret is the shortest secret worth hiding: removing every "a" from a
// message would both spoil it and give the secret away.
const minSecret = 4

// scrub hides credentials that a server has echoed into an error.
func (v *vault) scrub(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, secret := range v.secrets {
		if len(secret) >= minSecret {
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

// Login returns the user and password given for u's origin, or nil.
func (c *Client) Login(u *url.URL) *url.Userinfo { return c.vault.logins[origin(u)] }

// Cookie returns the value of a cookie that would be sent to u, or "".
func (c *Client) Cookie(u *url.URL, name string) string {
	for _, cookie := range c.vault.cookies(u) {
		if cookie.Name == name {
			return cookie.Value
		}
	}
	return ""
}

// Scrub hides the client's credentials in an error made from a server's words.
// Do does so for its own errors.
func (c *Client) Scrub(err error) error { return c.vault.scrub(err) }
