package sample

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"
)

// A csw is the CSW 2.0.2 service of a pycsw, a deegree or a GeoNetwork.
type csw struct {
	store      *store
	recordSize int

	pycsw         bool
	deegree       bool
	maxMatches    int // how many records are counted from a page's start; 0 for all
	transactions  bool
	refuseSort    bool
	countCap      int    // the most that is counted; 0 for all
	banner        string // the comment that starts each reply
	offers19115_3 bool
	pageCap       int // applied in silence; 0 for none
	window        int // the last position that can be asked for; 0 for none
	failPastEnd   bool
	onPoison      poisonPolicy
	nextRecord    func(start, returned, matched int) int
	modified      func(*Entry) time.Time
	hoisted       []string // declarations that move from the records to the envelope
}

// A poisonPolicy is what becomes of a record that cannot be given as asked.
type poisonPolicy int

const (
	failReply    poisonPolicy = iota
	dropSilently              // and leave it out of the count
	leaveComment              // and count it as returned; GetRecordById fails
)

func zeroAtEnd(start, returned, matched int) int {
	if start+returned > matched {
		return 0
	}
	return start + returned
}

func zeroIfOnlyPage(start, returned, matched int) int {
	if returned == matched {
		return 0
	}
	return start + returned
}

func onePastEnd(start, returned, matched int) int {
	if start > matched && matched > 0 {
		return 1
	}
	return zeroAtEnd(start, returned, matched)
}

// An audience is what one caller may see.
type audience struct {
	signedIn bool
	portal   string // empty for the whole catalog
	language string // empty for all
}

func (a audience) mayView(e *Entry) bool { return a.signedIn || !e.Private }
func (a audience) finds(e *Entry) bool {
	return a.mayView(e) && (a.portal == "" || a.portal == e.Portal) && (a.language == "" || a.language == cmp.Or(e.Language, "eng"))
}

// A cswOperation writes the root element of its reply.
type cswOperation func(*bytes.Buffer, *cswRequest) *exception

// serve answers a request. transact is nil on a server without CSW-T.
func (c *csw) serve(w http.ResponseWriter, r *http.Request, caller audience, transact cswOperation) {
	buf := borrowBuffer()
	defer buffers.Put(buf)
	buf.WriteString(xmlDeclaration + c.banner)
	prolog := buf.Len()

	request, x := readCSWRequest(r)
	switch {
	case x != nil:
	case request.service != "CSW":
		x = missing("service")
	case request.operation == "GetCapabilities":
		buf.WriteString(c.capabilities(origin(r) + r.URL.Path))
	case request.version != "2.0.2":
		x = missing("version")
	case request.operation == "GetRecords":
		x = c.getRecords(buf, request, caller)
	case request.operation == "GetRecordById":
		x = c.getRecordByID(buf, request, caller)
	case request.operation == "GetRepositoryItem" && c.pycsw:
		x = c.getRepositoryItem(buf, request)
	case request.operation == "Transaction" && request.root != nil && transact != nil:
		x = transact(buf, request)
	default:
		x = &exception{"OperationNotSupported", "request", "Operation not supported: " + request.operation}
	}
	if x != nil {
		buf.Truncate(prolog)
		buf.WriteString(x.report())
	}
	send(w, http.StatusOK, typeXML, buf.Bytes())
}

func (c *csw) capabilities(url string) string {
	operation := func(name string) string {
		href := ` xlink:href="` + escape(url) + `"/>`
		return nest(`ows:Operation name="`+name+`" > ows:DCP > ows:HTTP`, "<ows:Get"+href, "<ows:Post"+href)
	}
	return nest("csw:Capabilities"+xmlnsCSW+xmlnsOWS+xmlnsXLink+` version="2.0.2"`,
		nest("ows:ServiceIdentification",
			leaf("ows:Title", "Example Ocean Catalog"), leaf("ows:ServiceType", "CSW"), leaf("ows:ServiceTypeVersion", "2.0.2")),
		nest("ows:OperationsMetadata",
			operation("GetCapabilities"), operation("GetRecords"), operation("GetRecordById"),
			when(c.transactions, operation("Transaction")),
			when(c.pageCap > 0, leaf(`ows:Constraint name="MaxRecordDefault" > ows:Value`, fmt.Sprint(c.pageCap)))))
}

var cswOrders = map[string]order{"": byArrival, "identifier": byUUID, "title": byTitle, "modified": byChange}

func (c *csw) search(request *cswRequest, caller audience) ([]*Entry, *exception) {
	switch request.typeNames {
	case "gmd:MD_Metadata", "csw:Record":
	case "":
		return nil, missing("typenames")
	default:
		return nil, invalid("typenames", "Invalid typeNames parameter value: "+request.typeNames)
	}
	order, known := cswOrders[c.queryable(request.sortName)]
	if !known || c.refuseSort && request.sortName != "" {
		return nil, invalid("sortby", "Invalid SortBy propertyname: "+request.sortName)
	}
	matches, err := c.compileFilter(request.filter)
	if err != nil {
		return nil, invalid("constraint", "Invalid Constraint: "+err.Error())
	}
	return c.store.search(sorting{order, request.descending}, (*Entry).isRecord, caller.finds, matches), nil
}

func (c *csw) getRecords(buf *bytes.Buffer, request *cswRequest, caller audience) *exception {
	if c.pycsw && request.elementSet == "" {
		return missing("elementsetname")
	}
	start, startErr := number(request.startPosition, 1)
	size, sizeErr := number(request.maxRecords, 10)
	if startErr != nil || sizeErr != nil || start < 1 || size < 0 || size == 0 && !c.pycsw {
		return invalid("maxrecords", "startPosition and maxRecords must be positive")
	}
	found, x := c.search(request, caller)
	matched := min(len(found), cmp.Or(c.countCap, len(found)))
	switch {
	case x != nil:
		return x
	case c.window > 0 && start-1+size > c.window:
		return failure("", "java.lang.RuntimeException: "+windowExceeded(c.window))
	case c.failPastEnd && start > max(matched, 1):
		return failure("", fmt.Sprintf("Start position (%d) can't be greater than number of matching records (%d).", start, matched))
	case request.resultType != "results":
		size = 0
	case c.pageCap > 0:
		size = min(size, c.pageCap)
	}

	if c.maxMatches > 0 {
		size, matched = min(size, c.maxMatches), start-1+len(page(found, start-1, c.maxMatches))
	}

	records := borrowBuffer()
	defer buffers.Put(records)
	returned, x := c.writeRecords(records, page(found, start-1, size), request, c.onPoison)
	if x != nil {
		return x
	}
	fmt.Fprintf(buf, `<csw:GetRecordsResponse%s>
  <csw:SearchStatus timestamp="%s"/>
  <csw:SearchResults numberOfRecordsMatched="%d" numberOfRecordsReturned="%d" elementSet="%s" nextRecord="%d">
`, c.envelopeNamespaces(), time.Now().UTC().Format(time.RFC3339),
		matched, returned, escape(cmp.Or(request.elementSet, "summary")), c.nextRecord(start, returned, matched))
	buf.Write(records.Bytes())
	buf.WriteString("  </csw:SearchResults>\n</csw:GetRecordsResponse>\n")
	return nil
}

func (c *csw) getRecordByID(buf *bytes.Buffer, request *cswRequest, caller audience) *exception {
	if len(request.ids) == 0 {
		return missing("id")
	}
	var found []*Entry
	for _, id := range request.ids {
		switch e := c.store.lookup(id); {
		case e == nil && c.deegree:
			return failure("", "There is no metadata with the identifier "+id)
		case e == nil:
		case !caller.mayView(e):
			return failure("", "OperationNotAllowedEx : Operation not allowed")
		default:
			found = append(found, e)
		}
	}
	policy := c.onPoison
	if policy == leaveComment {
		policy = failReply
	}
	buf.WriteString("<csw:GetRecordByIdResponse" + c.envelopeNamespaces() + ">\n")
	_, x := c.writeRecords(buf, found, request, policy)
	buf.WriteString("</csw:GetRecordByIdResponse>\n")
	return x
}

// getRepositoryItem is pycsw's way to a record as it is stored.
func (c *csw) getRepositoryItem(buf *bytes.Buffer, request *cswRequest) *exception {
	if len(request.ids) == 0 || c.store.lookup(request.ids[0]) == nil {
		return &exception{"NotFound", "id", "No repository item found"}
	}
	embed(buf, c.store.lookup(request.ids[0]).Record(c.recordSize), nil)
	return nil
}

func (c *csw) envelopeNamespaces() string { return xmlnsCSW + strings.Join(c.hoisted, "") }

func (c *csw) writeRecords(buf *bytes.Buffer, entries []*Entry, request *cswRequest, policy poisonPolicy) (returned int, x *exception) {
	output := map[string]string{"": "csw", nsCSW: "csw", nsGMD: "gmd", "own": when(!c.pycsw, "own"), nsMDB: when(c.offers19115_3, "mdb")}[request.outputSchema]
	if output == "" {
		return 0, invalid("outputschema", "Invalid outputSchema parameter value: "+request.outputSchema)
	}
	record := borrowBuffer()
	defer buffers.Put(record)
	for _, e := range entries {
		switch schema := c.convert(e, output); {
		case c.pycsw && output != "csw" && schema != "" && schema != e.Schema:
			buf.WriteString(madeUpRecord(e, schema))
		case schema != "":
			record.Reset()
			e.write(record, form{schema: schema, size: c.recordSize, brief: request.elementSet != "full"})
			embed(buf, c.transform(record.Bytes(), output), c.hoisted)
		case policy == dropSilently:
			continue
		case policy == leaveComment:
			fmt.Fprintf(buf, "<!-- %s -->\n", unsupportedOutput(e, output))
		default:
			return 0, invalid("OutputSchema", unsupportedOutput(e, output))
		}
		returned++
	}
	return returned, nil
}

var profileElement = regexp.MustCompile(`(?s)<\w+:\w+([^<>]*) gco:isoType="([\w:]+)"([^<>]*)>(.*)</\w+:\w+>`)

// transform gives a profile's root its base name, as GeoNetwork's stylesheets do even
// for the record's own schema.
func (c *csw) transform(record []byte, output string) []byte {
	if output != "own" {
		return record
	}
	return profileElement.ReplaceAll(record, []byte("<$2$1$3>$4</$2>"))
}

func unsupportedOutput(e *Entry, output string) string {
	if e.Poison {
		return fmt.Sprintf("Error occurred while transforming metadata with id '%d' using '%s-full.xsl'.", e.ID, output)
	}
	return fmt.Sprintf("OutputSchema '%s' not supported for metadata with '%d' (%s)", output, e.ID, e.Schema)
}

// convert returns the schema in which an entry is given, or "" if it cannot be.
func (c *csw) convert(e *Entry, output string) Schema {
	switch {
	case e.Poison:
		return ""
	case output == "csw":
		return cswRecord
	case output == "mdb":
		return ISO19115_3
	case output == "own", e.Schema == ISO19115_2:
		return e.Schema
	case !c.pycsw && (e.Schema == DublinCore || e.Schema == FeatureCatalogue):
		return ""
	}
	return ISO19139
}

// embed writes a document's root element without the hoisted declarations.
func embed(buf *bytes.Buffer, document []byte, hoisted []string) {
	for {
		document = bytes.TrimLeft(document, "\ufeff \t\r\n")
		if bytes.HasPrefix(document, []byte("<?")) {
			_, document, _ = bytes.Cut(document, []byte("?>"))
		} else if bytes.HasPrefix(document, []byte("<!--")) {
			_, document, _ = bytes.Cut(document, []byte("-->"))
		} else {
			break
		}
	}
	tagEnd := bytes.IndexByte(document, '>') + 1
	startTag := string(document[:tagEnd])
	for _, declaration := range hoisted {
		startTag = strings.Replace(startTag, declaration, "", 1)
	}
	buf.WriteString(startTag)
	buf.Write(document[tagEnd:])
}
