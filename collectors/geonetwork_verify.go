package collectors

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/harvest/harvest/internal/source/csw"
	"github.com/harvest/harvest/internal/source/geonetwork"
)

// Verify implements [Verifier].
func (g GeoNetwork) Verify(ctx context.Context, session *Session, urls []string) ([]bool, error) {
	at, criteria, err := g.check()
	if err != nil {
		return nil, err
	}
	uuids := make([]string, len(urls))
	for i, text := range urls {
		if record, err := geonetwork.ParseLocation(text); err == nil && pageKey(record.Base) == pageKey(at.Base) {
			uuids[i] = cmp.Or(record.UUID, csw.RecordID(text))
		}
	}
	if strings.Join(uuids, "") == "" {
		return make([]bool, len(urls)), nil
	}
	loader, err := g.connect(ctx, session, at)
	if err != nil {
		return nil, session.ErrorAt(at.Base.String(), err)
	}
	served := map[string]bool{}
	for i, uuid := range uuids {
		// A record's URL has its number if the uuid cannot stand in a path.
		if _, err := strconv.Atoi(uuid); err == nil {
			if record, err := loader.fetchOwn(ctx, Ref{ID: uuid}); err == nil {
				uuids[i] = cmp.Or(record.Identifier, uuid)
				served[uuids[i]] = true
			} else if unlessGone(err) != nil {
				return nil, err
			}
		}
	}
	return catalogCheck{
		session: session, client: newCSWClient(session, loader.site.CSW(), ownSchema),
		selects: criteria.selects, filtered: criteria.needsSearch() || at.IsPart() || at.IsRecord(),
		exists: func(ctx context.Context, uuid string) (bool, error) {
			if served[uuid] {
				return true, nil
			}
			if !geonetwork.FitsPath(uuid) && loader.site.Version.AtLeast(3, 2) {
				return servesRecord(ctx, session, loader.csw.RecordURL(uuid))
			}
			_, err := loader.fetchOwn(ctx, Ref{ID: uuid})
			return err == nil, unlessGone(err)
		},
		list: func(ctx context.Context, uuids []string, out *emitter) error {
			return geoNetworkListing{loader, criteria, uuids, out}.run(ctx)
		},
	}.offered(ctx, uuids)
}
