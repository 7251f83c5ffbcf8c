package sample

import (
	"errors"
	"io"
	"net/http/httptest"
	"strings"
	"testing"
)

const getRecords = "?service=CSW&version=2.0.2&request=GetRecords&resultType=results&typeNames=gmd:MD_Metadata&elementSetName=full&outputSchema=" + nsGMD

func cswBody(operation, attributes, content string) string {
	return leaf("csw:"+operation+xmlnsCSW+xmlnsGMD+` xmlns:ogc="http://www.opengis.net/ogc" service="CSW" version="2.0.2"`+attributes, content)
}

func constraint(operator string) string {
	return nest(`csw:Constraint version="1.1.0" > ogc:Filter`, operator)
}

func comparison(operator, property, literal string) string {
	return nest("ogc:"+operator, leaf("ogc:PropertyName", property), leaf("ogc:Literal", literal))
}

func TestPycswPaging(t *testing.T) {
	p := NewPycsw(PycswOptions{RefuseSort: true})
	p.Put(Entries(11)...)
	p.Put(Entry{UUID: "imagery", Schema: ISO19115_2})
	expect(t, get(p, getRecords+"&maxRecords=50"), 200, `Matched="12" numberOfRecordsReturned="10"`, `nextRecord="11"`, "<gmd:MD_Metadata xsi:")
	expect(t, get(p, getRecords+"&startPosition=11"), 200, `nextRecord="0"`, "<gmi:MI_Metadata")
	expect(t, get(p, getRecords+"&startPosition=13"), 200, `nextRecord="1"`)
	expect(t, get(p, getRecords+"&sortBy=dc:identifier:A"), 200, `locator="sortby"`)
	p.Put(Entry{UUID: "imagery", Poison: true})
	expect(t, get(p, getRecords+"&startPosition=11"), 200, "ExceptionReport", "!MD_Metadata")
}

func TestPycswFilters(t *testing.T) {
	p := NewPycsw(PycswOptions{})
	p.Put(Entry{UUID: "sst-maine"}, Entry{UUID: "waves-baltic", Changed: epoch.AddDate(1, 0, 0)})
	for _, filter := range []string{
		comparison("PropertyIsLike", "csw:AnyText", "%Wave%"),
		comparison("PropertyIsGreaterThan", "apiso:Modified", "2024-06-01"),
		nest("ogc:BBOX > Envelope", leaf("lowerCorner", "54 11"), leaf("upperCorner", "55 12")),
		nest(`ogc:BBOX > Envelope srsName="urn:ogc:def:crs:OGC:1.3:CRS84"`, leaf("lowerCorner", "11 54"), leaf("upperCorner", "12 55")),
	} {
		query := nest(`csw:Query typeNames="csw:Record"`, leaf("csw:ElementSetName", "brief"), constraint(filter))
		expect(t, ask(p, "POST", "/", cswBody("GetRecords", ` resultType="results"`, query)), 200, `Matched="1"`, ">waves-baltic<")
	}
}

func TestPycswTransactions(t *testing.T) {
	p := NewPycsw(PycswOptions{Transactions: true, Refuse: func(e Entry) error {
		if e.UUID == "unwanted" {
			return errors.New("not today")
		}
		return nil
	}})
	transact := func(action, content string) *httptest.ResponseRecorder {
		return ask(p, "POST", "/", cswBody("Transaction", "", leaf("csw:"+action, content)))
	}
	record := func(e Entry) string {
		return strings.NewReplacer(xmlDeclaration, "", xmlnsGMD, "").Replace(string(e.Record(0)))
	}
	parent, child := record(Entry{UUID: "parent"}), record(Entry{UUID: "child", Parent: "parent"})

	expect(t, transact("Update", parent), 200, "totalUpdated>0<")
	expect(t, transact("Insert", parent+child), 200, "totalInserted>2<")
	expect(t, transact("Insert", parent), 200, "UNIQUE constraint")
	expect(t, transact("Update", parent), 200, "totalUpdated>1<")
	expect(t, transact("Insert", record(Entry{UUID: "unwanted"})), 200, "not today")
	if e, _ := p.Entry("child"); !strings.Contains(string(e.XML), xmlnsGMD) {
		t.Errorf("the stored record lacks its inherited namespace: %.400s", e.XML)
	}
	expect(t, transact("Delete", constraint(comparison("PropertyIsEqualTo", "dc:identifier", "parent"))), 200, "totalDeleted>2<")
	expect(t, ask(NewPycsw(PycswOptions{}), "POST", "/", cswBody("Transaction", "", "")), 200, "OperationNotSupported")
}

func TestPycswTransportFaults(t *testing.T) {
	p := NewPycsw(PycswOptions{BrokenGzip: true, RedirectPOST: true})
	p.Put(Entries(3)...)
	server := httptest.NewServer(p)
	defer server.Close()
	if _, _, err := fetch(server.Client(), server.URL+getRecords); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("reading a gzipped reply: error = %v, want unexpected EOF", err)
	}

	body := cswBody("GetCapabilities", "", "")
	expect(t, ask(p, "POST", "/csw", body), 301, "/csw/")
	expect(t, ask(p, "POST", "/csw/", body), 200, "MaxRecordDefault")
	chunked := httptest.NewRecorder()
	p.ServeHTTP(chunked, httptest.NewRequest("POST", "/csw/", io.MultiReader(strings.NewReader(body))))
	expect(t, chunked, 400, "empty")
}
