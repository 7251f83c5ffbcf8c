package geonetwork

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/harvest/harvest/internal/sample/corpus"
)

func TestParseLocation(t *testing.T) {
	for name, paths := range map[string][]string{
		"/gn/srv": {
			"/gn", "/gn/", "/gn/index.html", "/gn/srv", "/gn/srv/api", "/gn/srv/api/records", "/gn/srv/en/main.home;jsessionid=1F",
			"/gn/srv/eng/catalog.search#/home", "/gn/srv/eng/catalog.search#/search?any=x", "/gn/srv/eng/csw?request=GetCapabilities",
			"/gn/srv/eng/csw-publication", "/gn/signin?node=srv",
		},
		"/srv":                 {"", "/", "/srv/eng/catalog.search"},
		"/fishery/geo/gn/srv":  {"/fishery/geo/gn", "/fishery/geo/gn/srv/fre/q"},
		"/gn/coast":            {"/gn/coast/fre/catalog.search", "/gn/coast/api", "/gn/coast/api/search/records/_search", "/gn/coast/eng/csw"},
		"/gn/srv/csw-inspire":  {"/gn/srv/eng/csw-inspire?service=CSW"},
		"/geonetwork/srv":      {"/datahub/", "/datahub/search?q=x"},
		"/gn/coast/records/ab": {"/gn/coast/api/records/ab", "/gn/coast/metadata/ab"},
		"/gn/srv/records/7":    {"/gn/srv/en/metadata.show?id=7"},
		"/gn/srv/records/a:b/c d": {
			"/gn/srv/eng/catalog.search#/metadata/a:b%2Fc%20d", "/gn/srv/eng/catalog.search#/metadraf/a:b/c d?tab=x",
			"/gn/srv/eng/catalog.search?uuid=a:b/c+d", "/gn/srv/api/records/a:b%2Fc%20d/formatters/xml", "/gn/srv/api/0.1/records/a:b%2Fc%20d",
			"/gn/srv/metadata/a:b%2Fc%20d", "/gn/srv/eng/csw?request=GetRecordById&ID=a:b/c+d",
		},
		"/geonetwork/srv/records/ab": {"/datahub/dataset/ab"},
	} {
		for _, path := range paths {
			at, err := ParseLocation("https://me:secret@example.org" + path)
			if err != nil || at.Name() != "example.org"+name || at.Base.User != nil {
				t.Errorf("%s: got %+v, %v; want %s", path, at, err, name)
			}
		}
	}
}

func TestCapturedElasticReplies(t *testing.T) {
	for _, file := range []string{"page1", "page2", "page3", "page4-empty", "full-source-iso19139", "full-source-iso19115-3"} {
		body := corpus.Read(t, "geonetwork/es-gn4-"+file+".json")
		var plain struct {
			Hits struct {
				Total struct{ Value int }
				Hits  []struct {
					Source struct{ UUID, ID, DocumentStandard, ChangeDate string } `json:"_source"`
				}
			}
		}
		if err := json.Unmarshal(body, &plain); err != nil {
			t.Fatal(err)
		}
		page, err := parseElastic(body)
		if err != nil || page.Total != plain.Hits.Total.Value || len(page.Items) != len(plain.Hits.Hits) {
			t.Fatalf("%s: got %d of %d, %v", file, len(page.Items), page.Total, err)
		}
		for i, e := range page.Items {
			want := plain.Hits.Hits[i].Source
			if e.UUID != want.UUID || e.ID != want.ID || e.Schema != want.DocumentStandard || e.ChangeDate != want.ChangeDate || e.Title == "" {
				t.Errorf("%s: got %+v, want %+v and a title", file, e, want)
			}
		}
	}
}

// The captures of q are JSON. Their fields are put back into the XML that the
// server derives its JSON from.
func TestCapturedLuceneReplies(t *testing.T) {
	for _, file := range []string{"page1", "page2", "page3", "page4-empty"} {
		var captured struct {
			Metadata []struct {
				Info map[string]string `json:"geonet:info"`
			}
		}
		if err := json.Unmarshal(corpus.Read(t, "geonetwork/q-gn3-"+file+".json"), &captured); err != nil {
			t.Fatal(err)
		}
		body := []byte(`<response><summary count="8"/>`)
		var want, got []string
		for _, record := range captured.Metadata {
			info := record.Info
			body = fmt.Appendf(body, `<metadata><geonet:info xmlns:geonet="%s">`, info["@xmlns:geonet"])
			for name, value := range info {
				if name[0] != '@' {
					body = fmt.Appendf(body, "<%s>%s</%[1]s>", name, value)
				}
			}
			body = append(body, "</geonet:info></metadata>"...)
			want = append(want, info["uuid"], info["id"], info["schema"], info["changeDate"])
		}
		page, err := parseLucene(append(body, "</response>"...))
		for _, e := range page.Items {
			got = append(got, e.UUID, e.ID, e.Schema, e.ChangeDate)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", file, got, err, want)
		}
	}
}

func TestElasticFieldsIndexedTwice(t *testing.T) {
	page, err := parseElastic([]byte(`{"hits":{"total":{"value":1},"hits":[
		{"_id":"u","_source":{"id":[7,7],"changeDate":["2024","2023"],"draft":["y"],"resourceTitleObject":"odd"}}]}}`))
	if err != nil || len(page.Items) != 1 {
		t.Fatalf("got %+v, %v", page, err)
	}
	if e := page.Items[0]; e.UUID != "u" || e.ID != "7" || e.ChangeDate != "2024" || !e.draft || e.template {
		t.Errorf("got %+v", e)
	}
}

func TestElasticFailuresWithStatus200(t *testing.T) {
	for _, test := range []struct {
		body, phrase string
		retried      bool
	}{
		{``, "empty reply", true},
		{`{"hits":{"total":{"value":3},"hits":[{"_id":`, "cut off", true},
		{`{"timed_out":true,"hits":{"total":{"value":0}}}`, "only in part", true},
		{`{"_shards":{"failed":1},"hits":{"total":{"value":0}}}`, "only in part", true},
		{`{"message":"No index"}`, "No index", false},
	} {
		_, err := parseElastic([]byte(test.body))
		if err == nil || !strings.Contains(err.Error(), test.phrase) || errors.Is(err, io.ErrUnexpectedEOF) != test.retried {
			t.Errorf("%s: got %v", test.body, err)
		}
	}
}
