package fetch

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A token is a credential in a URL's query. It is known by its parameter's name.
// URLs are kept and shown without tokens, and the client adds those of the start
// URLs to each request for their origin.

var (
	tokenEndings = []string{
		"token", "secret", "password", "passwd", "signature", "credential", "sessionid",
		"apikey", "authkey", "accesskey", "accesskeyid", "secretkey", "subscriptionkey",
	}
	tokenNames = []string{"auth", "authorization", "jwt", "pwd", "sig", "ticket"}
	// These say where a listing goes on.
	cursorNames = []string{"continuationtoken", "nextpagetoken", "nexttoken", "pagetoken", "resumptiontoken"}

	// A parameter called key may as well name a record, so its value decides.
	opaqueKey = regexp.MustCompile(`^[\w-]{16,}$`)
	uuid      = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
)

func isToken(name, value string) bool {
	name = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "-", ""), "_", "")
	if name == "key" {
		return opaqueKey.MatchString(value) && !uuid.MatchString(value)
	}
	return strings.HasPrefix(name, "xamz") || strings.HasPrefix(name, "xgoog") || slices.Contains(tokenNames, name) ||
		slices.ContainsFunc(tokenEndings, func(end string) bool { return strings.HasSuffix(name, end) }) && !slices.Contains(cursorNames, name)
}

// querySyntax is how a query is punctuated, and what ends it within a text.
type querySyntax struct{ start, and, equals, ends string }

var (
	plainQuery = querySyntax{"?", "&", "=", " \"#\n"}
	// That of a URL which is another's parameter, as a THREDDS record's catalog is.
	nestedQuery = querySyntax{"%3F", "%26", "%3D", " \"#\n&"}
)

// split separates a query's tokens from the rest, which keeps its spelling.
func (q querySyntax) split(query string) (rest string, tokens []string) {
	for pair := range strings.SplitSeq(query, q.and) {
		if name, value, found := strings.Cut(pair, q.equals); found && isToken(name, value) {
			tokens = append(tokens, pair)
		}
	}
	if tokens == nil {
		return query, nil
	}
	others := slices.DeleteFunc(strings.Split(query, q.and), func(pair string) bool { return slices.Contains(tokens, pair) })
	return strings.Join(others, q.and), tokens
}

func (q querySyntax) withoutTokens(text string) string {
	var done []byte // text[:from], without its tokens
	from := 0
	for at := 0; ; {
		i := strings.Index(text[at:], q.start)
		if i < 0 {
			break
		}
		mark := at + i
		query := text[mark+len(q.start):]
		if end := strings.IndexAny(query, q.ends); end >= 0 {
			query = strings.TrimRight(query[:end], ":,;") // a sentence goes on
		}
		at = mark + len(q.start) + len(query)
		if rest, tokens := q.split(query); tokens != nil {
			if done, from = append(done, text[from:mark]...), at; rest != "" {
				done = append(done, q.start+rest...)
			}
		}
	}
	if from == 0 {
		return text
	}
	return string(done) + text[from:]
}

// WithoutTokens removes the tokens from every URL in text.
func WithoutTokens(text string) string {
	return nestedQuery.withoutTokens(plainQuery.withoutTokens(text))
}

// tokenValues returns the tokens of u as a server might repeat them.
func tokenValues(u *url.URL) (values []string) {
	_, tokens := plainQuery.split(u.RawQuery)
	for _, pair := range tokens {
		_, value, _ := strings.Cut(pair, "=")
		plain, _ := url.QueryUnescape(value)
		values = append(values, value, plain)
	}
	return values
}

// addTokens gives u the tokens of the start URL on its origin that shares most of
// its path. A URL that has tokens of its own keeps to those.
func (c *credentials) addTokens(u *url.URL) {
	var nearest *url.URL
	for _, start := range c.tokenStarts {
		if slices.Contains(trustedOrigins(start), origin(u)) && (nearest == nil || sharedLength(start.Path, u.Path) > sharedLength(nearest.Path, u.Path)) {
			nearest = start
		}
	}
	if nearest == nil {
		return
	}
	if _, own := plainQuery.split(u.RawQuery); own == nil {
		_, tokens := plainQuery.split(nearest.RawQuery)
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&"+strings.Join(tokens, "&"), "&")
	}
}

func sharedLength(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
