package geonetwork

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/source/csw"
)

// From 2.8 to 3.12, a setting that only administrators can read may confine each search
// to the records in the language of its URL. No request lifts it.

// UnusedLanguage is a code for private use. A search in it finds nothing if searches
// are confined to a language, and otherwise everything.
const UnusedLanguage = "qaa"

// CommonLanguages are those of GeoNetwork's interface and of Europe, and the most
// spoken others, by their bibliographic codes as GeoNetwork has them.
var CommonLanguages = strings.Fields(`alb ara arm aze baq bos bul cat chi cze dan dut eng est fin fre geo ger gle glg gre heb hin hrv
	hun ice ind ita jpn kor lav lit mac mlt nno nob nor per pol por roh rum rus slo slv spa srp swe tha tur ukr vie wel`)

// LanguageNotice words the limit of a search that had to go language by language.
// It is empty for any other.
func (s *Site) LanguageNotice() string {
	if !s.confined {
		return ""
	}
	return fmt.Sprintf("the catalog searches in one language at a time; of %d common ones it has records in %s. "+
		"For any other, put its code in the URL, as in .../srv/fre/catalog.search", len(CommonLanguages), strings.Join(s.languages, ", "))
}

// findLanguages settles which languages it takes to see the whole catalog.
func (s *Site) findLanguages(ctx context.Context) error {
	if s.languages != nil {
		return nil
	}
	own := s.searchLanguage()
	confined, err := s.isConfined(ctx)
	var found []string
	if confined {
		found, err = s.languagesWithRecords(ctx, append([]string{own}, CommonLanguages...))
	}
	if err != nil {
		return err
	}
	if s.languages, s.confined = found, found != nil; found == nil {
		s.languages = []string{own}
	}
	return nil
}

// searchLanguage is that of the pasted URL, if it has one that this version can have.
func (s *Site) searchLanguage() string {
	if len(s.Language) == len(s.language) {
		return s.Language
	}
	return s.language
}

func (s *Site) isConfined(ctx context.Context) (bool, error) {
	if s.Version.Before(2, 8, 0) {
		return false, nil
	}
	total, err := s.countIn(ctx, UnusedLanguage, s.probe)
	if err != nil { // a proxy may let through only the languages of the interface, so try a rare one
		total, err = s.countIn(ctx, "vie", s.ask)
	}
	if csw.Refused(err) || csw.Blocked(err) {
		return false, nil
	}
	return err == nil && total == 0, err
}

func (s *Site) languagesWithRecords(ctx context.Context, candidates []string) (found []string, err error) {
	slices.Sort(candidates)
	for _, language := range slices.Compact(candidates) {
		switch total, err := s.countIn(ctx, language, s.ask); {
		case err != nil && !csw.Blocked(err):
			return nil, fmt.Errorf("in the language %s: %w", language, err)
		case total > 0:
			found = append(found, language)
		}
	}
	return found, nil
}

func (s *Site) countIn(ctx context.Context, language string, send sender) (int, error) {
	page, err := s.lucenePage(ctx, send, s.serviceIn(language, "q?from=1&to=1"))
	return page.Total, err
}
