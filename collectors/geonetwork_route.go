package collectors

import (
	"context"
	"net/http"
	"slices"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/source/csw"
)

// outageProbes is how many records are tried to tell a closed CSW from an outage.
// One would not do, as a listed record may be gone.
const outageProbes = 2

// checkCSW finds out once whether the CSW is off. It does not go by a batch,
// whose failure may be one record's fault.
func (l *geoNetworkLoader) checkCSW(ctx context.Context, refs []Ref) (off, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.checked {
		return l.cswOff, nil
	}
	err = l.ping(ctx)
	if mayBeTransient(err) {
		// It counts only if it lasts while the rest of the catalog answers.
		if !l.servesAny(ctx, refs[:min(len(refs), outageProbes)]) {
			return nil, err
		}
		err = l.ping(ctx)
	}
	if err != nil && !isLastingRefusal(err) {
		return nil, err
	}
	l.checked, l.cswOff = true, err
	return l.cswOff, nil
}

func (l *geoNetworkLoader) servesAny(ctx context.Context, refs []Ref) bool {
	return slices.ContainsFunc(refs, func(ref Ref) bool {
		_, err := l.fetchOwn(ctx, ref)
		return err == nil
	})
}

// ping asks for a record that does not exist, to which a working CSW says nothing.
func (l *geoNetworkLoader) ping(ctx context.Context) error {
	_, err := l.csw.ByID(ctx, "00000000-0000-0000-0000-000000000000")
	return err
}

// mayBeTransient reports whether err could be either a refusal or a bad moment,
// such as the 404 of a server that is restarting.
func mayBeTransient(err error) bool {
	return fetch.Status(err) == http.StatusInternalServerError || csw.Blocked(err)
}

// isLastingRefusal judges an error once a bad moment has been ruled out.
func isLastingRefusal(err error) bool { return csw.Refused(err) || mayBeTransient(err) }
