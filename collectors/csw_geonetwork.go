package collectors

import (
	"context"
	"fmt"
	"regexp"

	"github.com/harvest/harvest/internal/source/csw"
	"github.com/harvest/harvest/internal/source/geonetwork"
)

// geoNetworkCSW splits the URL of a GeoNetwork's CSW around its language. Other
// servers may have such URLs too, so a check that is refused counts for nothing.
var geoNetworkCSW = regexp.MustCompile(`^([^?]+/[\w-]+/)([a-z]{3})(/csw(?:-[\w-]+)?/?(?:\?.*)?)$`)

// checkAccess returns an error if service is a GeoNetwork's that does not know its
// portal or the user, and would list other records than were meant.
func checkAccess(ctx context.Context, session *Session, service string) error {
	at, err := geonetwork.ParseLocation(service)
	if err != nil || !geoNetworkCSW.MatchString(service) {
		return nil
	}
	return geonetwork.CheckAccess(ctx, protocolClient{Session: session}, at, session.Network().Header)
}

// checkLanguage returns an error if service is a GeoNetwork's that lists only the
// records in the language of its URL, and has some in another.
func checkLanguage(ctx context.Context, session *Session, service string) error {
	parts := geoNetworkCSW.FindStringSubmatch(service)
	if parts == nil {
		return nil
	}
	countIn := func(language string) (int, error) {
		return newCSWClient(session, parts[1]+language+parts[3], csw.Namespace).Count(ctx)
	}
	if total, err := countIn(geonetwork.UnusedLanguage); err != nil || total > 0 {
		return nil
	}
	for _, language := range geonetwork.CommonLanguages {
		if language == parts[2] {
			continue
		}
		switch total, err := countIn(language); {
		case err != nil && !csw.Blocked(err):
			return fmt.Errorf("the catalog lists only the records in the language of the URL; asking for those in %s: %w", language, err)
		case total > 0:
			return fmt.Errorf("the catalog lists only the records in the language of the URL, and has %d in %s; "+
				"harvest geonetwork goes through the languages, if the catalog's own search is open", total, language)
		}
	}
	return nil
}
