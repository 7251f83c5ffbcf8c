package publish

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/mirror/digest"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/source/csw"
	"github.com/harvest/harvest/internal/source/geonetwork"
)

// Kind is the protocol that a catalog is written through.
type Kind string

// The kinds of catalog.
const (
	CSW        Kind = "csw"
	GeoNetwork Kind = "geonetwork"
)

// Target is a catalog, and how to make it follow a folder.
type Target struct {
	Kind Kind
	URL  string
	Dir  string
	Name string // optional; it stands for the URL in reports

	// Preview is the [folder.Reader]'s. It is for dry runs only.
	Preview string
	// Gate, if set, returns the cause for each file that must not be sent. It is called
	// once Dir is locked. If it fails, nothing is sent.
	Gate func() (map[string]string, error)

	Group  string // GeoNetwork: the name or id of the group that owns the records
	Public bool   // GeoNetwork: show the records to everyone

	Full       bool // send unchanged records too
	DryRun     bool // make no request and write nothing
	Prune      bool // withdraw what was published and has left the folder
	ForcePrune bool // prune, even if the loss looks like a fault

	// Idle marks a target of the job that is not to run. Nothing is sent for it, but
	// what its folder holds is not withdrawn. It needs no credentials.
	Idle bool

	Network fetch.Settings

	// OnChange is told of each change, never concurrently. In a dry run the
	// changes are the plan.
	OnChange func(Change)
}

// Validate reports what is wrong with t, without going online.
func (t Target) Validate() error {
	to, err := t.destination()
	if err == nil {
		to.client.Close()
	}
	return err
}

// A catalog is written to in one protocol. It is safe for concurrent use.
type catalog interface {
	// prepare returns a record as the catalog needs it, and what the user should
	// know of that. It makes no request.
	prepare(record *iso.Record) (_ *iso.Record, notice string, _ error)
	// put inserts or replaces a record.
	put(ctx context.Context, o *outgoing) (Action, error)
	// find is a [finder].
	find(ctx context.Context, identifiers []string) ([]string, error)
	// remove succeeds also if the record is not there.
	remove(ctx context.Context, identifier string) error
}

// A cascader is a catalog that may remove a record's children along with it.
type cascader interface {
	countChildren(ctx context.Context, parent string) (int, error)
}

var errRefused = errors.New("the catalog refused")

// fatalError is a failure that every other record would meet too.
type fatalError struct{ error }

func (e *fatalError) Unwrap() error { return e.error }

func isFatal(err error) bool {
	_, fatal := errors.AsType[*fatalError](err)
	return fatal
}

// destination is a Target that has been checked and not yet contacted.
type destination struct {
	catalog
	client *fetch.Client
	url    string // without credentials
}

func (t Target) destination() (*destination, error) {
	given, err := fetch.ParseURL(t.URL)
	if err != nil {
		return nil, err
	}
	client, err := fetch.New(fetch.Config{Settings: t.Network, Starts: []*url.URL{given}})
	if err != nil {
		return nil, err
	}
	address, err := t.address()
	if err != nil {
		return nil, err
	}
	shown := url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path} // a query may hold a token
	to := &destination{client: client, url: shown.String()}
	switch {
	case t.Kind == CSW && t.sharing() != (sharing{}):
		return nil, errors.New("--group and --public are for GeoNetwork; CSW has neither")
	case t.Kind == CSW:
		to.catalog = &cswCatalog{cswService: cswService{client, address.String()}}
	case client.Login(address) == nil && !geonetwork.SignsIn(t.Network.Header):
		return nil, errors.New("publishing to GeoNetwork needs a user with the Editor profile or above; give one with --user, or a token with -H")
	default:
		at, _ := geonetwork.ParseLocation(t.URL) // address has checked it
		to.catalog = &geoNetworkCatalog{client: client, at: at, header: t.Network.Header, sharing: t.sharing()}
	}
	return to, nil
}

func (t Target) address() (*url.URL, error) {
	switch t.Kind {
	case CSW:
		endpoint, _, err := csw.ParseEndpoint(t.URL)
		return endpoint, err
	case GeoNetwork:
		at, err := geonetwork.ParseLocation(t.URL)
		return at.Base, err
	}
	return nil, fmt.Errorf("cannot publish to a catalog of the kind %q; use %s or %s", t.Kind, CSW, GeoNetwork)
}

// stateName names the catalog's journal, the same for every spelling of its URL.
// It is empty if the URL is unusable.
func (t Target) stateName() string { return t.stateNameWith(fetch.Bare) }

// formerStateName is that of format 1, which a token in the URL was part of.
func (t Target) formerStateName() string {
	return t.stateNameWith(func(address *url.URL) *url.URL { return address })
}

func (t Target) stateNameWith(reduce func(*url.URL) *url.URL) string {
	address, err := t.address()
	if err != nil {
		return ""
	}
	address = reduce(address)
	key := digest.Strings(string(t.Kind), fetch.HostName(address), strings.TrimRight(address.Path, "/"), address.RawQuery)
	return "publish-" + key.String() + ".log"
}

func (t Target) sharing() sharing { return sharing{Group: t.Group, Public: t.Public} }
