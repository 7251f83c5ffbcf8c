package collectors

import (
	"context"
	"net/url"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/source/csw"
)

// ObtainCSW is an [ObtainFunc] for a URL whose reply is either the record or, as
// for GetRecordById, a CSW response around just that record.
func ObtainCSW(ctx context.Context, session *Session, ref Ref, known Validators, accept func(record []byte) error) (Validators, error) {
	return session.Fetch(ctx, ref.URL, known, func(body []byte) error {
		refused := accept(body) // first, so that a plain record is scanned only once
		if refused == nil {
			return nil
		}
		switch record, isResponse, err := csw.Unwrap(body, session.Network().MaxXMLDepth); {
		case !isResponse:
			return refused
		case err != nil:
			return err
		default:
			return accept(record.Bytes)
		}
	})
}

func newCSWClient(session *Session, endpoint, schema string) *csw.Client {
	limits := session.Network()
	return &csw.Client{
		HTTP: protocolClient{Session: session}, URL: endpoint, Schema: schema,
		MaxReplySize: limits.MaxCatalogSize, MaxRecordSize: limits.MaxRecordSize, MaxDepth: limits.MaxXMLDepth,
	}
}

// protocolClient lets the csw and geonetwork packages, which publishing uses
// too, send their requests through a Session.
type protocolClient struct {
	*Session
	oneRecord bool
}

func (c protocolClient) ReadAll(ctx context.Context, req fetch.Request, read func(body []byte, from *url.URL) error) error {
	return withoutURL(c.Do(ctx, Request{
		Method: req.Method, URL: req.URL, Header: req.Header, Body: req.Body,
		OneRecord: c.oneRecord, MaxSize: req.MaxSize, Once: req.Once, isPage: true,
	}, func(resp *Response) error {
		body, err := resp.Bytes()
		if err != nil {
			return err
		}
		return read(body, resp.URL)
	}))
}
