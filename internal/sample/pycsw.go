package sample

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/beevik/etree"
)

// PycswOptions configures a [Pycsw].
type PycswOptions struct {
	PageCap    int  // cuts maxRecords in silence; the default is 10
	RecordSize int  // grows each ISO record to about this many bytes
	RefuseSort bool // any sortBy is an ExceptionReport

	// Version3 makes it 3.0 instead of 2.6. Only that can store ISO 19115-3, and with
	// Profile19115_3 it also offers that as an output schema.
	Version3, Profile19115_3 bool

	// BrokenGzip compresses replies for clients that accept it and keeps the
	// uncompressed Content-Length, as pycsw 2.6.2 does.
	BrokenGzip bool

	// RedirectPOST answers a POST with a 301 to the same path plus a slash.
	RedirectPOST bool

	// Transactions turns CSW-T on. Refuse, if set, sees each record to be inserted
	// or updated; an error refuses it with the error's text.
	Transactions bool
	Refuse       func(Entry) error

	// Unbranded leaves out the comment by which pycsw is known, to stand for another
	// CSW whose transactions are not atomic.
	Unbranded bool
}

// Pycsw is a pycsw server. It answers on any path.
type Pycsw struct {
	*store
	options     PycswOptions
	csw         csw
	transaction sync.Mutex
	mixed       map[string]bool // see MixedText
	batched     bool            // the current transaction has several records
}

// NewPycsw returns an empty server.
func NewPycsw(options PycswOptions) *Pycsw {
	p := &Pycsw{store: newStore(), options: options}
	p.csw = csw{
		store:         p.store,
		recordSize:    options.RecordSize,
		pycsw:         true,
		banner:        "<!-- pycsw " + cmp.Or(when(options.Version3, "3.0-dev"), "2.6.2") + " -->\n",
		offers19115_3: options.Profile19115_3,
		transactions:  options.Transactions,
		refuseSort:    options.RefuseSort,
		pageCap:       cmp.Or(options.PageCap, 10),
		nextRecord:    onePastEnd,
		modified:      (*Entry).stamp,
		hoisted:       []string{xmlnsXSI, xmlnsGMD, xmlnsGCO, xmlnsGML, xmlnsXLink, xmlnsDC, xmlnsDCT},
	}
	if options.Unbranded {
		p.csw.banner = ""
	}
	return p
}

// NewDeegree returns an empty server with the habits of deegree 3 in place of pycsw's.
// It does not know dc:identifier, wants a Constraint in an Update, and refuses to give
// records by identifier if one is missing. With maxMatches above zero it counts only
// that many records from the start of a page.
func NewDeegree(maxMatches int) *Pycsw {
	p := &Pycsw{store: newStore(), options: PycswOptions{Transactions: true}}
	p.csw = csw{store: p.store, deegree: true, transactions: true, maxMatches: maxMatches, nextRecord: zeroAtEnd, modified: (*Entry).stamp}
	return p
}

func (p *Pycsw) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost && p.options.RedirectPOST && !strings.HasSuffix(r.URL.Path, "/") {
		http.Redirect(w, r, r.URL.Path+"/", http.StatusMovedPermanently)
		return
	}
	if r.Method == http.MethodPost && r.ContentLength <= 0 { // WSGI reads a chunked body as empty
		sendXML(w, http.StatusBadRequest, failure("service", "Exception: document not well-formed. Error: Document is empty").report())
		return
	}
	if p.options.BrokenGzip && acceptsGzip(r) {
		w.Header().Set("Content-Encoding", "gzip")
		compressor := gzip.NewWriter(w)
		defer compressor.Close()
		w = compressedReply{w, compressor}
	}
	var transact cswOperation
	if p.options.Transactions {
		transact = p.transact
	}
	p.csw.serve(w, r, audience{signedIn: true}, transact)
}

type compressedReply struct {
	http.ResponseWriter
	compressor *gzip.Writer
}

func (r compressedReply) Write(p []byte) (int, error) { return r.compressor.Write(p) }

const nsMDB = "http://standards.iso.org/iso/19115/-3/mdb/2.0"

// madeUpRecord is what pycsw sends for an entry that it stores in another schema.
func madeUpRecord(e *Entry, schema Schema) string {
	id, title := leaf("gco:CharacterString", escape(e.UUID)), leaf("gco:CharacterString", escape(e.Title))
	space, xsd, identifier := nsGMD, "profiles/apiso/1.0.0/apiso.xsd", nest("fileIdentifier", id)
	if schema == ISO19115_3 {
		space, xsd, identifier = nsMDB, "csw.xsd", nest("metadataIdentifier > MD_Identifier > code", id)
	}
	// lxml declares a prefix where it is first used, unless the reply's root has it.
	return nest(`MD_Metadata xmlns="`+space+`" xsi:schemaLocation="`+space+` http://schemas.opengis.net/csw/2.0.2/`+xsd+`"`, identifier,
		nest(`identificationInfo > MD_DataIdentification`+xmlnsGCO+` id="`+escape(e.UUID)+`" > citation > CI_Citation > title`, title))
}

var dateStampText = regexp.MustCompile(`dateStamp>\s*<[^>]+>([^<]*)`)

// stampedAsText compares the dateStamp as it is written, as pycsw's database does. The
// operator is gt, gte, lt or lte.
func stampedAsText(operator, literal string) predicate {
	return func(e *Entry) bool {
		stamp := dateStampText.FindSubmatch(e.Record(0))
		return stamp != nil && slices.Contains(outcomes[operator], strings.Compare(string(stamp[1]), literal))
	}
}

// transact runs inserts, then updates, then deletes, whatever their order in the
// request. It stops at the first refusal and undoes nothing.
func (p *Pycsw) transact(buf *bytes.Buffer, request *cswRequest) *exception {
	p.transaction.Lock()
	defer p.transaction.Unlock()

	p.batched = len(request.root.FindElements("*/*/identificationInfo")) > 1
	actions := []struct {
		path, total string
		apply       func(*etree.Element) (int, *exception)
	}{
		{"Insert/*", "csw:totalInserted", p.insert},
		{"Update", "csw:totalUpdated", p.update},
		{"Delete", "csw:totalDeleted", p.deleteMatching},
	}
	var totals []string
	for _, action := range actions {
		total := 0
		for _, element := range request.root.FindElements(action.path) {
			n, x := action.apply(element)
			if x != nil {
				return x
			}
			total += n
		}
		totals = append(totals, leaf(action.total, fmt.Sprint(total)))
	}
	buf.WriteString(nest("csw:TransactionResponse"+xmlnsCSW+` version="2.0.2" > csw:TransactionSummary`, totals...))
	return nil
}

// MixedText returns the identifiers of the records that a search would also find by the
// words of others. pycsw indexes all the text of a transaction for each record in it.
func (p *Pycsw) MixedText() []string {
	p.transaction.Lock()
	defer p.transaction.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.mixed)), func(id string) bool { return !p.mixed[id] })
}

func (p *Pycsw) noteText(identifier string, mixed bool) {
	if p.mixed == nil {
		p.mixed = map[string]bool{}
	}
	p.mixed[identifier] = mixed
}

func (p *Pycsw) insert(record *etree.Element) (int, *exception) {
	e, x := p.accept(record)
	switch {
	case x != nil:
		return 0, x
	case e.UUID == "":
		return 0, refusal("NOT NULL constraint failed: records.identifier")
	case p.lookup(e.UUID) != nil:
		return 0, refusal("UNIQUE constraint failed: records.identifier")
	}
	p.Put(e)
	p.noteText(e.UUID, p.batched)
	return 1, nil
}

func (p *Pycsw) update(action *etree.Element) (int, *exception) {
	children := action.ChildElements()
	switch {
	case p.csw.deegree && action.SelectElement("Constraint") == nil:
		return 0, invalid("", "A constraint must be specified!")
	case p.csw.deegree:
		if found, x := p.matching(action); len(found) == 0 {
			return 0, x
		}
	case len(children) != 1: // taken for a change of properties, of which there are none
		return 0, nil
	}
	e, x := p.accept(children[0])
	if x != nil || p.lookup(e.UUID) == nil {
		return 0, x
	}
	p.Put(e)
	p.noteText(e.UUID, p.batched)
	return 1, nil
}

// matching returns the entries that the Constraint of an action selects.
func (p *Pycsw) matching(action *etree.Element) ([]*Entry, *exception) {
	filter, x := filterOf(action.SelectElement("Constraint"))
	if x != nil {
		return nil, x
	}
	matches, err := p.csw.compileFilter(filter)
	if err != nil {
		return nil, failure("service", err.Error())
	}
	return p.search(sorting{}, matches), nil
}

// deleteMatching also deletes the children of what it matches, unless as deegree.
func (p *Pycsw) deleteMatching(action *etree.Element) (int, *exception) {
	found, x := p.matching(action)
	if x != nil {
		return 0, x
	}
	doomed := p.search(sorting{}, func(e *Entry) bool {
		return slices.ContainsFunc(found, func(match *Entry) bool { return match == e || match.UUID == e.Parent && !p.csw.deegree })
	})
	for _, e := range doomed {
		p.Delete(e.UUID)
	}
	return len(doomed), nil
}

func refusal(reason string) *exception {
	return failure("insert", "Transaction (insert) failed: "+reason)
}

func (p *Pycsw) accept(record *etree.Element) (Entry, *exception) {
	xml, err := standalone(record)
	if err != nil {
		return Entry{}, refusal(err.Error())
	}
	e := publishedEntry(record, xml)
	switch {
	case e.Schema != ISO19139 && e.Schema != ISO19115_2:
		return e, refusal("record parsing failed: Unsupported metadata format")
	case record.SelectElement("identificationInfo") == nil:
		return e, refusal("record parsing failed: no identificationInfo")
	case p.options.Refuse != nil:
		if err := p.options.Refuse(e); err != nil {
			return e, refusal(err.Error())
		}
	}
	return e, nil
}

// standalone serialises an element with the namespaces that it inherits.
func standalone(element *etree.Element) ([]byte, error) {
	root := element.Copy()
	for ancestor := element.Parent(); ancestor != nil; ancestor = ancestor.Parent() {
		for _, attr := range ancestor.Attr {
			if attr.Space == "xmlns" && root.SelectAttr(attr.FullKey()) == nil {
				root.CreateAttr(attr.FullKey(), attr.Value)
			}
		}
	}
	return etree.NewDocumentWithRoot(root).WriteToBytes()
}
