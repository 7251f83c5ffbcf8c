package fetch

import (
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
)

// ParseURL reads an absolute http or https URL. Its errors never repeat a password.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(Tidy(text))
	if err != nil {
		return nil, fmt.Errorf("%q is not a URL; write characters such as / ? # in a password as %%2F %%3F %%23", Redact(text))
	}
	return u, requireHTTP(u, text)
}

// Resolve reads a link that a server sent. A login and a fragment in it are
// dropped; tokens stay, as a signed link needs them.
func Resolve(base *url.URL, link string) (*url.URL, error) {
	u, err := base.Parse(Tidy(link))
	if err != nil {
		return nil, fmt.Errorf("%q is not a URL", Redact(link))
	}
	u.User, u.Fragment, u.RawFragment = nil, "", ""
	return u, requireHTTP(u, link)
}

func requireHTTP(u *url.URL, text string) error {
	switch {
	case u.Scheme != "http" && u.Scheme != "https":
		return fmt.Errorf("%q does not start with http:// or https://", Redact(text))
	case u.Hostname() == "":
		return fmt.Errorf("%q names no host", Redact(text))
	}
	return nil
}

// Bare returns u without login, tokens and fragment.
func Bare(u *url.URL) *url.URL {
	bare := *u
	bare.User, bare.Fragment, bare.RawFragment = nil, "", ""
	bare.RawQuery, _ = plainQuery.split(u.RawQuery)
	return &bare
}

var userInfo = regexp.MustCompile(`^(\s*(?:\w+:/*)?//|\s*)[^/?#@]*:.*@|^(\s*\w+://)[^/?#]*@`)

// Redact removes credentials from text that may not parse as a URL.
func Redact(text string) string { return WithoutTokens(userInfo.ReplaceAllString(text, "$1$2")) }

// Tidy escapes what servers and people leave raw in a URL (spaces, non-ASCII
// letters, a stray %), and never escapes twice.
func Tidy(text string) string {
	text = strings.TrimSpace(text)
	rest := text
	if _, afterScheme, ok := strings.Cut(text, "://"); ok && !strings.ContainsAny(text[:len(text)-len(afterScheme)-3], "/?#") {
		rest = afterScheme[strings.IndexAny(afterScheme+"/", "/?#"):]
	}
	return text[:len(text)-len(rest)] + Escape(rest, "")
}

// Escape percent-encodes the bytes that a URL may not contain, and any in extra.
// A % that already starts an escape is kept, unless extra contains %.
func Escape(text, extra string) string {
	var out []byte
	for i := range len(text) {
		c := text[i]
		raw := 'a' <= c && c <= 'z' || '/' <= c && c <= '9' ||
			' ' < c && c < 0x7F && strings.IndexByte("\"<>\\^`{|}", c) < 0 && strings.IndexByte(extra, c) < 0 &&
				(c != '%' || i+2 < len(text) && isHex(text[i+1]) && isHex(text[i+2]))
		switch {
		case !raw && out == nil:
			out = fmt.Appendf([]byte(text[:i]), "%%%02X", c)
		case !raw:
			out = fmt.Appendf(out, "%%%02X", c)
		case out != nil:
			out = append(out, c)
		}
	}
	if out == nil {
		return text
	}
	return string(out)
}

func isHex(c byte) bool { return strings.IndexByte("0123456789abcdefABCDEF", c) >= 0 }

// HostName names the server behind u. The standard ports of http and https
// count as one server, so that a move to https changes nothing.
func HostName(u *url.URL) string {
	if port := u.Port(); port == "80" || port == "443" {
		return strings.ToLower(strings.TrimSuffix(u.Host, ":"+port))
	}
	return strings.ToLower(u.Host)
}

// HostOf is HostName without the cost of parsing. text must be a valid URL
// without credentials.
func HostOf(text string) string {
	_, rest, _ := strings.Cut(text, "://")
	host := rest[:strings.IndexAny(rest+"/", "/?#")]
	return HostName(&url.URL{Host: host})
}

// address returns the host and port that u is dialled at.
func address(u *url.URL) string {
	port := u.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

func origin(u *url.URL) string { return u.Scheme + "://" + address(u) }
