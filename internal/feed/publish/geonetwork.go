package publish

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/source/csw"
	"github.com/harvest/harvest/internal/source/geonetwork"
)

// geoNetworkCatalog writes through GeoNetwork's REST API.
type geoNetworkCatalog struct {
	client  *fetch.Client
	at      geonetwork.Location
	header  http.Header // the user's, which may sign in
	sharing sharing

	// The first write signs in, so that a run with nothing to do makes no request.
	once       sync.Once
	connectErr error
	version    geonetwork.Version
	groupID    string
}

func (g *geoNetworkCatalog) ready(ctx context.Context) error {
	g.once.Do(func() {
		if err := g.connect(ctx); err != nil {
			g.connectErr = &fatalError{g.client.Scrub(err)}
		}
	})
	return g.connectErr
}

func (g *geoNetworkCatalog) connect(ctx context.Context) error {
	site, err := geonetwork.Connect(ctx, g.client, g.at, g.header)
	if err != nil {
		return err
	}
	switch g.version = site.Version; {
	case g.version.Before(3, 2, 0):
		return fmt.Errorf("GeoNetwork %s has no publishing API, which came with 3.2; try harvest publish csw with %s/srv/eng/csw-publication",
			g.version, g.at.Base)
	case g.version.Before(3, 4, 1) && g.sharing.Public:
		return errors.New("GeoNetwork before 3.4.1 cannot make a record public as it imports it; leave out --public")
	}
	if g.token() == "" {
		// 3.x hands out its XSRF cookie as it refuses a write that lacks it. If this
		// fails for another reason, so will the first record.
		_, _ = g.client.Bytes(ctx, fetch.Request{Method: http.MethodPost, URL: g.at.Base.String() + "/srv/eng/info?type=me", Once: true})
	}
	var groups []userGroup
	if err := g.call(ctx, http.MethodGet, "groups?profile=Editor", nil, decodeInto(&groups)); err != nil {
		return fmt.Errorf("listing the user's groups: %w", err)
	}
	g.groupID, err = chooseGroup(groups, g.sharing.Group)
	return err
}

type userGroup struct {
	ID   int
	Name string
}

// chooseGroup returns the id of the wanted group or, if none is, of the only one.
func chooseGroup(groups []userGroup, wanted string) (string, error) {
	var choices []string
	for _, g := range groups {
		id := strconv.Itoa(g.ID)
		if wanted == id || wanted == g.Name || wanted == "" && len(groups) == 1 {
			return id, nil
		}
		choices = append(choices, fmt.Sprintf("%q (%s)", g.Name, id))
	}
	switch {
	case len(groups) == 0:
		return "", errors.New("the user is an editor in no group, and so cannot publish")
	case wanted == "":
		return "", fmt.Errorf("choose the group that owns the records with --group: %s", strings.Join(choices, ", "))
	}
	return "", fmt.Errorf("the user is an editor in no group %q; the choices are %s", wanted, strings.Join(choices, ", "))
}

// processingReport is GeoNetwork's answer to a write. It may tell of a failure
// under a status of success.
type processingReport struct {
	Processed      int `json:"numberOfRecordsProcessed"`
	Absent         int `json:"numberOfNullRecords"`
	NotEditable    int `json:"numberOfRecordsNotEditable"`
	Errors         []message
	MetadataErrors map[string][]message
	MetadataInfos  map[string][]message // by the database's id
}

type message struct{ Message string }

func (p *processingReport) err() error {
	faults := p.Errors
	for _, more := range p.MetadataErrors {
		faults = append(faults, more...)
	}
	idle := p.Processed+p.Absent == 0
	if idle { // a public record that the user may not delete gets only a note
		for _, notes := range p.MetadataInfos {
			faults = append(faults, notes...)
		}
	}
	switch {
	case len(faults) > 0:
		return fmt.Errorf("the catalog refused: %s", strings.Join(strings.Fields(faults[0].Message), " "))
	case p.NotEditable > 0:
		return errors.New("the catalog refused: the user may not edit this record, or it has a working copy")
	case idle:
		return errors.New("the catalog did nothing and gave no reason")
	}
	return nil
}

func (g *geoNetworkCatalog) put(ctx context.Context, record *iso.Record, before *entry) (Action, error) {
	if record.AnchoredID {
		return "", errors.New("not sent, as GeoNetwork would replace an identifier in gmx:Anchor by a random one; use gco:CharacterString")
	}
	if err := g.ready(ctx); err != nil {
		return "", err
	}
	query := url.Values{
		"metadataType": {"METADATA"}, "uuidProcessing": {"OVERWRITE"},
		"group": {g.groupID}, "publishToAll": {strconv.FormatBool(g.sharing.Public)},
	}
	var report processingReport
	err := g.call(ctx, http.MethodPut, "records?"+query.Encode(), &payload{"application/xml; charset=UTF-8", record.Bytes}, decodeInto(&report))
	if err = cmp.Or(err, report.err()); err != nil {
		return "", err
	}
	// Until 4.2.5 an overwritten record was made anew, with the sharing just sent.
	if before != nil && before.sharing != g.sharing && !g.version.Before(4, 2, 5) {
		for id := range report.MetadataInfos {
			err = g.reshare(ctx, record.Identifier, id, before.sharing)
		}
	}
	return expectedAction(before), err
}

// reshare makes the changes that overwriting a record in place does not.
func (g *geoNetworkCatalog) reshare(ctx context.Context, uuid, id string, old sharing) error {
	record, err := g.recordPath(ctx, uuid, id)
	if err != nil {
		return fmt.Errorf("finding the record, to change its sharing: %w", err)
	}
	if old.Public && !g.sharing.Public {
		if err := g.call(ctx, http.MethodPut, record+"/unpublish", nil, expectNothing); err != nil {
			return fmt.Errorf("making the record private, which takes the Reviewer profile: %w", err)
		}
	}
	if old.Group != g.sharing.Group {
		if err := g.call(ctx, http.MethodPut, record+"/group", &payload{jsonType, []byte(g.groupID)}, expectNothing); err != nil {
			return fmt.Errorf("moving the record to its new group: %w", err)
		}
	}
	return nil
}

// recordPath returns the API's path for the record with that uuid and numeric id.
func (g *geoNetworkCatalog) recordPath(ctx context.Context, uuid, id string) (string, error) {
	if geonetwork.FitsPath(uuid) {
		return "records/" + url.PathEscape(uuid), nil
	}
	for _, number := range geonetwork.Spellings(id) {
		path := "records/" + url.PathEscape(number)
		body, err := g.client.Bytes(ctx, fetch.Request{
			URL: g.at.API(path + geonetwork.XMLView), Header: http.Header{"Accept": {"application/xml"}},
		})
		if err != nil && !csw.Refused(err) {
			return "", err
		}
		if record, err := iso.Parse(body, 0); err == nil && record.Identifier == uuid {
			return path, nil
		}
	}
	return "", fmt.Errorf("the catalog does not give it by its id, %s", id)
}

// remove names the record in the query. In the path, a slash would be refused
// and a number could be taken for another record's id.
func (g *geoNetworkCatalog) remove(ctx context.Context, identifier string) error {
	if err := g.ready(ctx); err != nil {
		return err
	}
	query := url.Values{"uuids": {identifier, identifier}} // a lone value would be split at its commas
	var report processingReport
	err := g.call(ctx, http.MethodDelete, "records?"+query.Encode(), nil, decodeInto(&report))
	return cmp.Or(err, report.err())
}

const jsonType = "application/json"

type payload struct {
	contentType string
	bytes       []byte
}

func (g *geoNetworkCatalog) token() string {
	return g.client.Cookie(g.at.Base.JoinPath("/"), "XSRF-TOKEN")
}

func (g *geoNetworkCatalog) call(ctx context.Context, method, path string, body *payload, read func([]byte) error) error {
	request := fetch.Request{Method: method, URL: g.at.API(path), Header: http.Header{"Accept": {jsonType}}}
	if body != nil {
		request.Body = body.bytes
		request.Header.Set("Content-Type", body.contentType)
	}
	try := func(token string) error {
		request.Header.Set("X-XSRF-TOKEN", token)
		return csw.Exchange(ctx, g.client, request, func(body []byte, _ *url.URL) error { return read(body) })
	}
	token := g.token()
	err := try(token)
	if renewed := g.token(); fetch.Status(err) == http.StatusForbidden && renewed != token {
		err = try(renewed)
	}
	// The API refuses a record in JSON. Anything else comes from the gate before it.
	status, _ := errors.AsType[*fetch.StatusError](err)
	fromAPI := status != nil && status.Code != http.StatusUnauthorized && json.Valid(status.Body)
	if csw.Blocked(err) && !fromAPI {
		return &fatalError{fmt.Errorf("the catalog does not let the user write: %w", err)}
	}
	return err
}

func decodeInto[T any](value *T) func([]byte) error {
	return func(body []byte) error {
		if json.Unmarshal(body, value) != nil {
			return reply.Unexpected(body, "GeoNetwork's answer in JSON")
		}
		return nil
	}
}

func expectNothing(body []byte) error {
	if len(body) > 0 {
		return reply.Unexpected(body, "an empty reply")
	}
	return nil
}
