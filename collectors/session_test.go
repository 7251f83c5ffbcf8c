package collectors_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/sample"
)

func openSession(t *testing.T, url string, network collectors.Network) *collectors.Session {
	t.Helper()
	network.RetryWait = time.Microsecond
	session, err := new(collectors.Pool).Open(collectors.URLs{url}, network)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

func TestDoRetriesAndLimits(t *testing.T) {
	host, meter := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/busy" {
			w.WriteHeader(http.StatusBadGateway)
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Method, r.Header.Get("X-Part"), string(body))
	}))
	session := openSession(t, host, collectors.Network{MaxRecordSize: 10, MaxCatalogSize: 20})
	do := func(req collectors.Request) (body []byte, err error) {
		err = session.Do(t.Context(), req, func(resp *collectors.Response) error {
			body, err = io.ReadAll(resp)
			return err
		})
		return body, err
	}

	put := collectors.Request{Method: "PUT", URL: host, Header: http.Header{"X-Part": {" one "}}, Body: []byte(" and two")}
	if body, err := do(put); string(body) != "PUTone and two" || err != nil {
		t.Errorf("got %q, %v", body, err)
	}
	put.OneRecord = true
	_, err := do(put)
	wantPhrases(t, err, "--max-record-size")
	_, err = do(collectors.Request{URL: host, Body: make([]byte, 30), MaxSize: 100})
	wantPhrases(t, err, "--max-catalog-size")

	for once, tries := range map[bool]int{true: 1, false: 4} {
		before := meter.Total()
		_, err := do(collectors.Request{URL: host + "/busy", Once: once})
		if failure, ok := errors.AsType[*collectors.Error](err); !ok || failure.Status() != http.StatusBadGateway || meter.Total()-before != tries {
			t.Errorf("%v after %d tries, want %d", err, meter.Total()-before, tries)
		}
	}
}

func TestAListedURLMayAnswerWithACSWResponse(t *testing.T) {
	host, _ := serveMetered(t, pycswWith(sample.PycswOptions{}, sample.Entry{UUID: "kelp"}))
	url := listCatalog(t, collectors.CSW{URL: host + "/csw"}).refs[0].URL
	refs := listCatalog(t, collectors.URLs{url, strings.Replace(url, "kelp", "none", 1)}).refs
	session := openSession(t, host, collectors.Network{})
	var record *iso.Record
	accept := func(body []byte) (err error) {
		record, err = iso.Parse(body, 0)
		return err
	}
	if _, err := session.Obtain(t.Context(), refs[0], collectors.Validators{}, accept); err != nil || record.Identifier != "kelp" {
		t.Errorf("got %v, %v", record, err)
	}
	_, err := session.Obtain(t.Context(), refs[1], collectors.Validators{}, accept)
	wantPhrases(t, err, refs[1].URL, "0 records instead of one")
}

func TestObtainLocatesAFunctionsErrorAndHidesCredentials(t *testing.T) {
	session := openSession(t, "http://127.0.0.1/", collectors.Network{User: "ann", Password: "s3cret"})
	ref := collectors.Ref{Key: "buoy-1"}
	ref.Obtain = func(context.Context, *collectors.Session, collectors.Ref, collectors.Validators, func([]byte) error) (collectors.Validators, error) {
		return collectors.Validators{}, errors.New("s3cret is wrong")
	}
	_, err := session.Obtain(t.Context(), ref, collectors.Validators{}, nil)
	wantPhrases(t, err, "buoy-1: *** is wrong")
}
