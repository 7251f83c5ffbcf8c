package sample

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const (
	srv     = "/geonetwork/srv/"
	search  = srv + "api/search/records/_search"
	asAdmin = "Basic YWRtaW46YWRtaW4="
)

func newTestGeoNetwork(options GeoNetworkOptions) *GeoNetwork {
	options.Username, options.Password, options.Portals = "admin", "admin", []string{"coast"}
	g := NewGeoNetwork(options)
	g.Put(
		Entry{UUID: "sst-maine", Portal: "coast"},
		Entry{UUID: "dublin-waves-baltic", Schema: DublinCore},
		Entry{UUID: "doi/tides-hawaii", Schema: ISO19115_3, Changed: epoch.AddDate(1, 0, 0)},
		Entry{UUID: "private", Private: true},
		Entry{UUID: "template", Template: true},
		Entry{UUID: "sst-maine", Draft: true},
	)
	return g
}

func TestGeoNetworkGET(t *testing.T) {
	const byID = "csw?service=CSW&version=2.0.2&request=GetRecordById&elementSetName=full&outputSchema=" + nsGMD + "&id="
	for _, test := range []struct {
		version GeoNetworkVersion
		target  string
		status  int
		parts   []string
	}{
		{GeoNetwork44, "api/site", 200, []string{`"system/platform/version":"4.4.10"`}},
		{GeoNetwork44, "eng/xml.info?type=site", 302, []string{"/geonetwork/signin"}},
		{GeoNetwork210, "api/site", 302, []string{"/geonetwork/login.jsp"}},
		{GeoNetwork210, "en/xml.info?type=site", 301, []string{"/srv/eng/xml.info?type=site"}},
		{GeoNetwork26, "eng/xml.info?type=site", 404, []string{"service-not-found"}},
		{GeoNetwork26, "en/xml.info?type=site", 200, []string{"<version>2.6.4<"}},

		{GeoNetwork312, "eng/q?from=1&to=9", 200, []string{`count="3"`, "!private", "!template"}},
		{GeoNetwork312, "eng/q?from=9&to=9", 200, []string{`from="4" to="3"`, "!<metadata>"}},
		{GeoNetwork210, "eng/q?from=9&to=9", 200, []string{`from="3" to="3"`, "<id>3<"}},
		{GeoNetwork210, "eng/q?to=1&sortBy=_id", 200, []string{"<id>3<"}},
		{GeoNetwork210, "eng/q?colour=blue", 200, []string{`count="0"`}},
		{GeoNetwork312, "eng/q?any=Wave+height", 200, []string{`count="1"`, "dublin"}},
		{GeoNetwork312, "eng/q?westBL=-80&eastBL=-60&southBL=40&northBL=42&relation=overlaps", 200, []string{`count="1"`, "maine"}},
		{GeoNetwork312, "eng/q?dateFrom=2024-06-01", 200, []string{`count="1"`, "hawaii"}},

		{GeoNetwork26, "en/xml.metadata.get?uuid=doi/tides-hawaii", 200, []string{"<mdb:MD_Metadata"}},
		{GeoNetwork44, "api/records/doi%2Ftides-hawaii/formatters/xml", 400, nil},
		{GeoNetwork44, "api/records/3/formatters/xml?withInfo=true", 200, []string{"</geonet:info>\n</mdb:MD_Metadata>"}},
		{GeoNetwork44, "api/records/private/formatters/xml", 403, []string{"forbidden"}},

		{GeoNetwork44, "eng/" + byID + "doi/tides-hawaii,unknown", 200, []string{"<gmd:MD_Metadata xmlns:gmd"}},
		{GeoNetwork44, "eng/" + byID + "sst-maine,private", 200, []string{"ExceptionReport", "!maine"}},
		{GeoNetwork44, "eng/csw" + getRecords, 200, []string{"not supported for metadata with '2' (dublin-core)", "!maine"}},
		{GeoNetwork312, "eng/csw" + getRecords, 200, []string{`Returned="3"`, `nextRecord="0"`, "<!-- "}},
		{GeoNetwork210, "eng/csw" + getRecords, 200, []string{`Returned="2"`, `nextRecord="3"`}},
		{GeoNetwork44, "eng/csw" + getRecords + "&startPosition=3", 200, []string{`Returned="1"`, `nextRecord="4"`}},
		{GeoNetwork44, "eng/csw" + getRecords + "&startPosition=4", 200, []string{"ExceptionReport"}},
	} {
		t.Run(string(test.version)+" "+test.target, func(t *testing.T) {
			g := newTestGeoNetwork(GeoNetworkOptions{Version: test.version})
			expect(t, get(g, srv+test.target, "Accept", "application/xml"), test.status, test.parts...)
		})
	}
}

func TestGeoNetworkPortalsAndPopularity(t *testing.T) {
	g := newTestGeoNetwork(GeoNetworkOptions{Version: GeoNetwork312, ContextPath: "/"})
	expect(t, get(g, "/coast/eng/q"), 200, `count="1"`)
	get(g, "/srv/api/records/1/formatters/xml")
	get(g, "/srv/api/records/1/formatters/xml?increasePopularity=false")
	if g.Popularity() != 1 {
		t.Errorf("Popularity() = %d, want 1", g.Popularity())
	}
	g.Put(Entries(150)...)
	expect(t, get(g, "/srv/eng/q?from=1&to=500"), 200, `to="100"`)
}

func TestGeoNetworkSignIn(t *testing.T) {
	g := newTestGeoNetwork(GeoNetworkOptions{Version: GeoNetwork312})
	expect(t, get(g, srv+"api/me"), 204)
	expect(t, get(g, srv+"eng/q", "Authorization", asAdmin), 200, "private")
	expect(t, get(g, srv+"eng/q", "Authorization", "Basic YTpi"), 401)

	old := newTestGeoNetwork(GeoNetworkOptions{Version: GeoNetwork26})
	expect(t, get(old, srv+"en/q", "Authorization", asAdmin), 200, "!private")
	session := get(old, srv+"en/xml.user.login?username=admin&password=admin").Header().Get("Set-Cookie")
	expect(t, get(old, srv+"en/q", "Cookie", session), 200, "private")
}

func TestElasticProxy(t *testing.T) {
	filter := func(clause string) string { return `{"query":{"bool":{"filter":` + clause + `}}}` }
	for body, parts := range map[string][]string{
		`{"_source":["uuid"]}`:                                                           {`"private"`, "sst-maine-draft", "!changeDate"},
		filter(`[{"term":{"isTemplate":"n"}}]`):                                          {`"value":3`, `"draft":"e"`, `!"private"`, `!"template"`},
		filter(`{"term":{"isTemplate":"n"}}`):                                            {`"template"`},
		filter(`[{"terms":{"draft":["y"]}}]`):                                            {`"value":1`, "sst-maine-draft"},
		filter(`[{"range":{"changeDate":{"gte":"2024-06-01T00:00:00Z"}}}]`):              {`"value":1`, "hawaii"},
		filter(`[{"multi_match":{"query":"baltic waves","fields":["any.*"]}}]`):          {`"value":1`, "dublin"},
		filter(`[{"geo_shape":{"geom":{"shape":{"coordinates":[[-80,42],[-60,40]]}}}}]`): {"sst-maine", "!hawaii"},
		`{"size":1,"sort":[{"id":{"order":"desc"}}],"search_after":["3"]}`:               {`"sort":["2"]`},
	} {
		expect(t, ask(newTestGeoNetwork(GeoNetworkOptions{}), "POST", search, body), 200, parts...)
	}
}

func TestSearchAfterEscapesTheWindow(t *testing.T) {
	const count = 16_000
	g := NewGeoNetwork(GeoNetworkOptions{})
	g.Put(Entries(count)...)
	expect(t, ask(g, "POST", search, `{"size":0}`), 200, `"value":10000,"relation":"gte"`)
	expect(t, ask(g, "POST", search, `{"from":15000}`), 400)

	seen := 0
	for after := ""; ; {
		body := fmt.Sprintf(`{"size":1000,"sort":[{"uuid":"asc"}],"search_after":[%q],"_source":{"includes":["uuid"]}}`, after)
		var reply elasticReply
		if err := json.Unmarshal(ask(g, "POST", search, body).Body.Bytes(), &reply); err != nil {
			t.Fatal(err)
		}
		hits := reply.Hits.Hits
		if seen += len(hits); len(hits) == 0 || seen > count {
			break
		}
		after = hits[len(hits)-1].Sort[0]
	}
	if seen != count {
		t.Errorf("paged through %d entries, want %d", seen, count)
	}
}

func TestGeoNetworkPublishing(t *testing.T) {
	g := newTestGeoNetwork(GeoNetworkOptions{})
	token := get(g, srv+"api/me").Result().Cookies()[0]
	headers := []string{
		"Authorization", asAdmin, "Content-Type", "application/xml", "Accept", "application/json",
		"Cookie", token.String(), "X-XSRF-TOKEN", token.Value,
	}
	const records = srv + "api/records"
	gmd, gmi := string(Entry{UUID: "new"}.Record(0)), string(Entry{UUID: "new", Schema: ISO19115_2}.Record(0))

	expect(t, ask(g, "PUT", records+"?group=2", gmd, headers[:8]...), 403, "CSRF")
	expect(t, ask(g, "PUT", records, gmd, headers...), 400, "'group'")
	expect(t, ask(g, "PUT", records+"?group=2", gmd[:strings.LastIndex(gmd, "</")], headers...), 400, "invalid")
	expect(t, ask(g, "PUT", records+"?group=2", gmi, headers...), 400, "Autodetecting")
	expect(t, ask(g, "PUT", records+"?group=2", gmd, headers...), 201, `"7":[`)
	expect(t, get(g, records+"/new"), 403)
	expect(t, ask(g, "PUT", records+"?group=2", gmd, headers...), 400, "already exist")
	expect(t, ask(g, "PUT", records+"?group=2&uuidProcessing=OVERWRITE&publishToAll=true", gmd, headers...), 201)
	expect(t, get(g, records+"/new"), 200, gmd)
	expect(t, ask(g, "DELETE", records+"/new", "", headers...), 204)
	expect(t, ask(g, "DELETE", records+"/new", "", headers...), 404)
}
