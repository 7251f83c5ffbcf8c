package geonetwork

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/source/csw"
)

// Site is a catalog that has been reached.
type Site struct {
	Location
	Version Version

	client   csw.HTTP
	language string // of the services that do not search
	signsIn  bool

	languages []string // to search in, once that is settled
	confined  bool     // to one of them at a time
}

var errNoPortal = errors.New("the catalog has no such portal and would list all its records instead; check the URL")

func newSite(client csw.HTTP, at Location, header http.Header) *Site {
	return &Site{Location: at, client: client, language: "eng", signsIn: client.Login(at.Base) != nil || SignsIn(header)}
}

// Connect asks a catalog for its version, and signs in if the client has
// credentials for it. header is what the user has the client send.
func Connect(ctx context.Context, client csw.HTTP, at Location, header http.Header) (*Site, error) {
	s := newSite(client, at, header)
	if err := s.identify(ctx); err != nil {
		return nil, err
	}
	return s, s.checkUser(ctx)
}

// CheckAccess makes Connect's checks of the portal and the user for a server that may
// not be a GeoNetwork. It returns nil unless the server answers as one of 3.2 or later.
func CheckAccess(ctx context.Context, client csw.HTTP, at Location, header http.Header) error {
	s := newSite(client, at, header)
	if at.Portal == defaultPortal && !s.signsIn {
		return nil
	}
	err := s.probe(ctx, s.request(s.API("site"), jsonType), func(body []byte) error {
		text, err := s.versionInJSON(body)
		s.Version, _ = parseVersion(text) // unknown if there is none
		return err
	})
	switch {
	case errors.Is(err, errNoPortal):
		return err
	case s.Version.Known():
		return s.checkUser(ctx)
	}
	return nil
}

// identify judges each probe by its body, as one that fails is often a login
// page with status 200.
func (s *Site) identify(ctx context.Context) error {
	probes := []struct {
		language string
		request  fetch.Request
		version  func([]byte) (string, error)
	}{
		{"eng", s.request(s.API("site"), jsonType), s.versionInJSON},
		{"eng", s.request(s.serviceIn("eng", "xml.info?type=site"), xmlType), versionInXML},
		{"en", s.request(s.serviceIn("en", "xml.info?type=site"), xmlType), versionInXML},
	}
	for _, probe := range slices.Repeat(probes, 2) { // the right one may have met a hiccup
		var version Version
		err := s.probe(ctx, probe.request, func(body []byte) error {
			text, err := probe.version(body)
			if err == nil {
				version, err = parseVersion(text)
			}
			return err
		})
		switch {
		case err == nil:
			s.Version, s.language = version, probe.language
			return nil
		case errors.Is(err, errNoPortal), s.badLogin(err), isOutage(err), ctx.Err() != nil:
			return err
		}
	}
	return nil
}

// versionInJSON also checks the portal. From 3.8 until 4.4's redirect, an unknown one
// shows only in that the description lacks its id.
func (s *Site) versionInJSON(body []byte) (string, error) {
	var site struct {
		Version string `json:"system/platform/version"`
		Portal  string `json:"node/id"`
	}
	err := decodeJSON(body, "the site's description", &site)
	if version, _ := parseVersion(site.Version); version.AtLeast(3, 8) && s.Portal != defaultPortal && site.Portal == "" {
		return "", errNoPortal
	}
	return site.Version, err
}

func versionInXML(body []byte) (string, error) {
	info, err := reply.Parse(body, "the site's description", "info")
	if err != nil {
		return "", err
	}
	return reply.Text(info, "version"), nil
}

// probe tries again only after an outage, since old versions answer a service
// that they lack with status 500.
func (s *Site) probe(ctx context.Context, req fetch.Request, read func([]byte) error) error {
	once := req
	once.Once = true
	if err := s.ask(ctx, once, read); !isOutage(err) {
		return err
	}
	return s.ask(ctx, req, read)
}

func isOutage(err error) bool {
	return fetch.Unreachable(err) || fetch.Status(err) != 0 && !csw.Refused(err) && !csw.Blocked(err)
}

func (s *Site) badLogin(err error) bool {
	return fetch.Status(err) == http.StatusUnauthorized && s.signsIn
}

const (
	jsonType = "application/json"
	xmlType  = "application/xml"
)

// request names one type only. Given a choice, GeoNetwork sends errors as HTML.
func (s *Site) request(url, accept string) fetch.Request {
	return fetch.Request{URL: url, Header: http.Header{"Accept": {accept}}}
}

func (s *Site) post(url, contentType string, body []byte) fetch.Request {
	req := s.request(url, contentType)
	req.Method, req.Body = http.MethodPost, body
	req.Header.Set("Content-Type", contentType)
	return req
}

// A sender is ask or probe.
type sender func(ctx context.Context, req fetch.Request, read func(body []byte) error) error

func (s *Site) ask(ctx context.Context, req fetch.Request, read func(body []byte) error) error {
	return csw.Exchange(ctx, s.client, req, func(body []byte, from *url.URL) error {
		if s.leftPortal(from) {
			return errNoPortal
		}
		return read(body)
	})
}

// leftPortal reports whether a request ended up at the whole catalog, which is
// where 4.4 sends one for an unknown portal.
func (s *Site) leftPortal(final *url.URL) bool {
	_, portal, rest := splitPath(final.EscapedPath())
	return s.Portal != defaultPortal && portal == defaultPortal && rest != "" && !strings.Contains(rest, "signin")
}

func decodeJSON[T any](body []byte, wanted string, into *T) error {
	text := bytes.TrimSpace(body)
	if len(text) == 0 {
		return csw.Retryable(reply.Unexpected(body, wanted))
	}
	if text[0] != '{' {
		return reply.Unexpected(body, wanted)
	}
	const maxValues = 1_000_000 // as each may take a hundred times its size
	if bytes.Count(text, []byte(",")) > maxValues {
		return fmt.Errorf("cannot read %s: it has more than the limit of a million values", wanted)
	}
	err := json.NewDecoder(bytes.NewReader(text)).Decode(into)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the JSON is cut off (%w)", err)
	} else if err != nil {
		return fmt.Errorf("cannot read %s: %w", wanted, err)
	}
	return nil
}

func (s *Site) service(name string) string { return s.serviceIn(s.language, name) }

func (s *Site) serviceIn(language, name string) string {
	return s.Base.String() + "/" + s.Portal + "/" + language + "/" + name
}

// CSW returns the URL of the catalog's CSW.
func (s *Site) CSW() string { return s.service(cmp.Or(s.VirtualCSW, "csw")) }

// SearchCSW is like CSW, in the language that the user would search in.
func (s *Site) SearchCSW() string {
	return s.serviceIn(s.searchLanguage(), cmp.Or(s.VirtualCSW, "csw"))
}

// RecordURL returns a URL that gives a record in its own schema and does not
// count as a view.
func (s *Site) RecordURL(uuid, id string) string {
	if !s.Version.AtLeast(3, 2) {
		return s.service("xml.metadata.get?uuid=" + url.QueryEscape(uuid))
	}
	if id != "" && !FitsPath(uuid) {
		uuid = id // which is looked up when no uuid matches
	}
	return s.API("records/" + url.PathEscape(uuid) + XMLView)
}

// XMLView, after a record's path in the API, gives its XML without counting a view.
const XMLView = "/formatters/xml?increasePopularity=false"

// Spellings returns ways to write a numeric id in a path. The API looks for a uuid
// first, so the plain number may be another record's name.
func Spellings(id string) []string { return []string{id, "000" + id} }

// FitsPath reports whether servlet containers allow uuid in a path, once escaped.
func FitsPath(uuid string) bool {
	return !strings.ContainsAny(uuid, `/\;%`) && strings.Trim(uuid, ".") != ""
}
