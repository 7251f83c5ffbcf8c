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

	lookups fallback

	// Only a write needs the group, so that verifying takes no more than three requests.
	signIn, chooseGroup prerequisite
	site                *geonetwork.Site
	groupID             string
}

// prerequisite is a step that is taken once, and whose failure stops the run.
type prerequisite struct {
	once sync.Once
	err  error
}

func (p *prerequisite) meet(ctx context.Context, step func(context.Context) error) error {
	p.once.Do(func() {
		if err := step(ctx); err != nil {
			p.err = &fatalError{err}
		}
	})
	return p.err
}

func (g *geoNetworkCatalog) ready(ctx context.Context) error {
	if err := g.signIn.meet(ctx, g.connect); err != nil {
		return err
	}
	return g.chooseGroup.meet(ctx, g.findGroup)
}

func (g *geoNetworkCatalog) connect(ctx context.Context) (err error) {
	if g.site, err = geonetwork.Connect(ctx, g.client, g.at, g.header); err != nil {
		return err
	}
	switch version := g.site.Version; {
	case version.Before(3, 2, 0):
		return fmt.Errorf("GeoNetwork %s has no publishing API, which came with 3.2; try harvest publish csw with %s/srv/eng/csw-publication",
			version, g.at.Base)
	case version.Before(3, 4, 1) && g.sharing.Public:
		return errors.New("GeoNetwork before 3.4.1 cannot make a record public as it imports it; leave out --public")
	}
	return nil
}

func (g *geoNetworkCatalog) findGroup(ctx context.Context) (err error) {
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
		return fmt.Errorf("%w: %s", errRefused, strings.Join(strings.Fields(faults[0].Message), " "))
	case p.NotEditable > 0:
		return fmt.Errorf("%w: the user may not edit this record, or it has a working copy", errRefused)
	case idle:
		return errors.New("the catalog did nothing and gave no reason")
	}
	return nil
}

// prepare converts a gmi root, which GeoNetwork does not know.
func (g *geoNetworkCatalog) prepare(record *iso.Record) (converted *iso.Record, notice string, err error) {
	if record.AnchoredID {
		return nil, "", errors.New("not sent, as GeoNetwork would replace an identifier in gmx:Anchor by a random one; use gco:CharacterString")
	}
	converted, removed, err := record.ToGMD()
	if len(removed) > 0 {
		notice = "GeoNetwork has no place for what ISO 19115-2 adds, so records were sent without their gmi elements"
	}
	return converted, notice, err
}

// find asks as the user, who sees the private records too, and outside any portal,
// which would hide some. Before version 4 the search takes a request for each record.
func (g *geoNetworkCatalog) find(ctx context.Context, uuids []string) ([]string, error) {
	if err := g.signIn.meet(ctx, g.connect); err != nil {
		return nil, err
	}
	whole := *g.site
	whole.Location = geonetwork.Location{Base: g.at.Base, Portal: "srv"}
	byID := cswService{g.client, whole.CSW()}.findByID
	search := func(ctx context.Context, uuids []string) (found []string, err error) {
		entries, err := whole.Search(ctx, geonetwork.Query{UUIDs: uuids})
		if err != nil {
			return nil, err
		}
		for e, err := range entries {
			if err != nil {
				return nil, err
			} else if found = append(found, e.UUID); len(found) == len(uuids) {
				break // before the listing asks whether there is more
			}
		}
		return found, nil
	}
	if whole.Version.Before(4, 0, 0) {
		return g.lookups.find(ctx, uuids, byID, search)
	}
	return g.lookups.find(ctx, uuids, search, byID)
}

func (g *geoNetworkCatalog) put(ctx context.Context, o *outgoing) (Action, error) {
	record, before := o.record, o.before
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
	if before != nil && before.sharing != g.sharing && !g.site.Version.Before(4, 2, 5) {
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
