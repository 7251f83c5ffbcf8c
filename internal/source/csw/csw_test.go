package csw

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/fetch/reply"
	"github.com/harvest/harvest/internal/sample/corpus"
)

func TestCapturedReplies(t *testing.T) {
	for _, test := range []struct {
		file         string
		total, count int
	}{
		{"csw-gn2-getrecords.xml", 30, 15},
		{"csw-gn4-getrecords-inherited-xsi.xml", 216, 2},
		{"csw-gn4-getrecords-start1.xml", 6, 2},
		{"csw-gn4-getrecords-start3.xml", 6, 2},
		{"csw-gn4-getrecords-start5.xml", 6, 2},
		{"csw-pycsw-getrecords-iso.xml", 18, 5},
		{"csw-pycsw-getrecords-mi-metadata.xml", 7, 5},
		{"csw-gn-getrecordbyid.xml", -1, 1},
	} {
		t.Run(test.file, func(t *testing.T) {
			body, shape := corpus.Read(t, "geonetwork/"+test.file), recordsResponse
			if test.total < 0 {
				shape = byIDResponse
			}
			page, err := new(Client).parse(body, shape)
			if err != nil || page.Total != test.total || len(page.Items) != test.count {
				t.Fatalf("got %d of %d, %v; want %d of %d", len(page.Items), page.Total, err, test.count, test.total)
			}
			var got []string
			for _, result := range page.Items {
				if result.Record == nil {
					t.Fatalf("got %+v", result)
				}
				got = append(got, result.Record.Identifier)
			}
			if want := identifiers(t, body, shape); !slices.Equal(got, want) {
				t.Errorf("identifiers = %q, want %q", got, want)
			}
		})
	}
}

// identifiers reads a reply as a tree, without cutting it up.
func identifiers(t *testing.T, body []byte, shape response) (ids []string) {
	root, err := reply.Parse(body, "records", shape.root)
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range root.SelectElements(".//*[local-name()='fileIdentifier']") {
		ids = append(ids, strings.TrimSpace(id.InnerText()))
	}
	return ids
}

func TestCapturedRepliesWithoutISO(t *testing.T) {
	page, err := new(Client).parse(corpus.Read(t, "geonetwork/csw-pycsw-getrecords-last-page.xml"), recordsResponse)
	if err != nil || len(page.Items) != 3 || page.Items[2].NotISO != "csw:Record" {
		t.Errorf("Dublin Core: got %+v, %v", page, err)
	}
	_, err = new(Client).parse(corpus.Read(t, "geonetwork/csw-pycsw-exception-sortby.xml"), recordsResponse)
	if !Refused(err) || !strings.Contains(err.Error(), "Invalid SortBy") {
		t.Errorf("exception report: got %v", err)
	}
}

func TestAnUnknownSchemaIsNotBlamedOnRecords(t *testing.T) {
	_, err := new(Client).parse([]byte(`<ExceptionReport><Exception locator="outputschema">Invalid</Exception></ExceptionReport>`), recordsResponse)
	if !errors.Is(err, errSchema) || turnedDown(err) {
		t.Errorf("got %v", err)
	}
}

func TestFilterKeepsTextAsText(t *testing.T) {
	filter := Filter{Text: `</ogc:Literal>&* a_b?`, After: time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC), Before: time.Date(2024, 2, 1, 12, 0, 0, 0, time.UTC)}
	request := getRecords{filter: filter, schema: `"><`}
	query, _ := url.ParseQuery(request.parameters().Encode())
	for _, body := range []string{string(request.xml()), query.Get("constraint")} {
		root, err := reply.Parse([]byte(body), "a request", "GetRecords", "Filter")
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, literal := range root.SelectElements(".//ogc:Literal") {
			got = append(got, literal.InnerText())
		}
		if want := []string{`*</ogc:Literal>&\**`, `*a_b\?*`, "2024-01-31", "2024-02-01"}; !slices.Equal(got, want) {
			t.Errorf("literals = %q, want %q", got, want)
		}
	}
}
