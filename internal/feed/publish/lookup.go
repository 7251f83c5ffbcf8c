package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/antchfx/xmlquery"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/xmlscan"
	"github.com/harvest/harvest/internal/source/csw"
)

// A finder returns the identifiers of the records that a catalog has, of those asked
// for. It may leave some out, but not all.
type finder func(ctx context.Context, identifiers []string) ([]string, error)

// fallback holds two ways to find records, of which a catalog may refuse either.
type fallback struct{ secondWorks atomic.Bool }

// find starts with the way that worked last.
func (f *fallback) find(ctx context.Context, identifiers []string, first, second finder) ([]string, error) {
	swapped := f.secondWorks.Load()
	if swapped {
		first, second = second, first
	}
	found, err := first(ctx, identifiers)
	if !isFatal(err) && (csw.Refused(err) || csw.Blocked(err)) {
		if found, err := second(ctx, identifiers); err == nil {
			f.secondWorks.Store(!swapped)
			return found, nil
		}
	}
	return found, err
}

// cswService is a CSW's address. Records are looked up in brief Dublin Core, the
// least that every CSW can give of every record.
type cswService struct {
	client *fetch.Client
	url    string
}

const briefly = "<csw:ElementSetName>brief</csw:ElementSetName>"

// findByID is refused by deegree if one record is missing.
func (s cswService) findByID(ctx context.Context, identifiers []string) ([]string, error) {
	var content []byte
	for _, id := range identifiers {
		content = fmt.Appendf(content, "<csw:Id>%s</csw:Id>", xmlscan.Escape(id))
	}
	response, err := s.send(ctx, s.request("GetRecordById", `outputSchema="`+csw.Namespace+`"`, append(content, briefly...)))
	if err != nil {
		return nil, err
	}
	return identifiersIn(response, identifiers)
}

func (s cswService) findBySearch(ctx context.Context, identifiers []string) ([]string, error) {
	attributes := fmt.Sprintf(`resultType="results" outputSchema="%s" maxRecords="%d"`, csw.Namespace, len(identifiers))
	response, err := s.send(ctx, s.request("GetRecords", attributes, query(csw.ISOIdentifier, identifiers...)))
	if err != nil {
		return nil, err
	}
	results, matched, err := searchResults(response)
	if err != nil {
		return nil, err
	}
	found, err := identifiersIn(results, identifiers)
	if err == nil && len(found) == 0 && matched > 0 {
		err = errors.New("the catalog counts records, and gives none")
	}
	return found, err
}

func query(property string, values ...string) []byte {
	return fmt.Appendf(nil, `<csw:Query typeNames="csw:Record">%s%s</csw:Query>`, briefly, constraint(property, values...))
}

func searchResults(response *xmlquery.Node) (results *xmlquery.Node, matched int, err error) {
	if results = xmlquery.FindOne(response, "*[@numberOfRecordsMatched]"); results == nil {
		return nil, 0, errors.New("the catalog's reply does not count the records")
	}
	matched, err = strconv.Atoi(results.SelectAttr("numberOfRecordsMatched"))
	return results, matched, err
}

// identifiersIn says which of the wanted records are the children of holder. A child
// that is none of them could be any, and so is an error.
func identifiersIn(holder *xmlquery.Node, wanted []string) (found []string, err error) {
	for _, record := range holder.SelectElements("*") {
		before := len(found)
		for field := record.FirstChild; field != nil && len(found) == before; field = field.NextSibling {
			if id := strings.TrimSpace(field.InnerText()); field.Data == "identifier" && slices.Contains(wanted, id) {
				found = append(found, id)
			}
		}
		if len(found) == before {
			return nil, fmt.Errorf("the catalog answers with a %s that has none of the identifiers asked for", record.Data)
		}
	}
	return found, nil
}
