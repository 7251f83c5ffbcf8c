package sample

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// serveService answers /srv/{language}/{service}.
func (g *GeoNetwork) serveService(c call, service string) {
	switch version := g.options.Version; {
	case service == "csw" && g.options.DisableCSW:
		sendXML(c.w, http.StatusOK, leaf("response > info", "CSW is disabled"))
	case service == "csw":
		g.csw.serve(c.w, c.r, c.audience, nil)
	case service == "catalog.search" || service == "main.home":
		sendPage(c.w, http.StatusOK, "Example Ocean Catalog", "Search the catalog.")
	case version.isElastic():
		g.deny(c)
	case service == "q" || service == "xml.search":
		g.serveSearch(c, g.searchLucene)
	case service == "xml.metadata.get":
		g.serveMetadataGet(c)
	case (service == "xml.info" || service == "info") && c.r.FormValue("type") == "me":
		sendXML(c.w, http.StatusOK, nest("info", fmt.Sprintf(`<me authenticated="%t"/>`, c.signedIn)))
	case service == "xml.info":
		sendXML(c.w, http.StatusOK, nest("info > site", leaf("name", "Example Ocean Catalog"), leaf("siteId", uuidOf("site")),
			nest("platform", leaf("name", "geonetwork"), leaf("version", string(version)), leaf("subVersion", "0"))))
	case service == "xml.user.login" && version == GeoNetwork26:
		g.serveLogin(c)
	default:
		g.deny(c)
	}
}

// sendServiceError tells the real status only to a client that asks for XML.
func sendServiceError(c call, status int, id, message string) {
	if !c.accepts("application/xml") || c.accepts("html") {
		sendErrorPage(c.w, http.StatusInternalServerError, message)
		return
	}
	sendXML(c.w, status, nest(`error id="`+id+`"`, leaf("message", escape(message))))
}

func (g *GeoNetwork) serveMetadataGet(c call) {
	query := c.r.URL.Query()
	e := g.lookup(query.Get("uuid"))
	if query.Has("id") {
		e = g.lookupID(query.Get("id"))
	}
	switch {
	case e == nil || e.Draft:
		sendServiceError(c, http.StatusNotFound, "metadata-not-found", "Metadata not found")
	case !c.mayView(e):
		sendServiceError(c, http.StatusForbidden, "operation-not-allowed", "Operation not allowed")
	default:
		g.sendRecord(c, e)
	}
}

func (g *GeoNetwork) sendRecord(c call, e *Entry) {
	buf := borrowBuffer()
	defer buffers.Put(buf)
	e.write(buf, form{schema: e.Schema, size: g.options.RecordSize})
	if i := bytes.LastIndex(buf.Bytes(), []byte("</")); i >= 0 && (g.options.AlwaysInfo || c.r.FormValue("withInfo") == "true") {
		rootEnd := string(buf.Bytes()[i:])
		buf.Truncate(i)
		buf.WriteString("  " + geonetInfo(e) + "\n" + rootEnd)
	}
	send(c.w, http.StatusOK, typeXML, buf.Bytes())
}

func geonetInfo(e *Entry) string {
	return fmt.Sprintf(`<geonet:info xmlns:geonet="http://www.fao.org/geonetwork"><id>%d</id><uuid>%s</uuid><schema>%s</schema>`+
		`<createDate>%s</createDate><changeDate>%s</changeDate><selected>false</selected></geonet:info>`,
		e.ID, escape(e.UUID), e.Schema, epoch.Format(zonelessTime), e.Changed.UTC().Format(zonelessTime))
}

func templateFlag(e *Entry) string { return cmp.Or(when(e.Template, "y"), "n") }

var luceneOrders = map[string]order{"_id": byIDText, "_uuid": byUUID, "title": byTitle, "changeDate": byChange}

// searchLucene is the q service of 2.x and 3.x.
func (g *GeoNetwork) searchLucene(c call) {
	query, turn := c.r.URL.Query(), g.searches.Add(1)
	matches, err := compileLucene(query)
	if err != nil {
		sendServiceError(c, http.StatusBadRequest, "bad-parameter", err.Error())
		return
	}
	order := luceneOrders[query.Get("sortBy")]
	found := g.search(sorting{order, order != byArrival && query.Get("sortOrder") != "reverse"}, c.finds, matches)
	from, to, err := g.luceneBounds(query, len(found))
	if err != nil {
		sendServiceError(c, http.StatusBadRequest, "bad-parameter", err.Error())
		return
	}

	var reply strings.Builder
	fmt.Fprintf(&reply, `<response from="%d" to="%d" selected="0"%s>`, from, to, when(g.options.Version == GeoNetwork312, ` maxPageSize="100"`))
	if query.Get("buildSummary") != "false" {
		fmt.Fprintf(&reply, "\n  <summary count=\"%d\" type=\"local\"/>", len(found))
	}
	for _, e := range page(found, from-1, to-from+1) {
		reply.WriteString("\n  <metadata>")
		if query.Get("fast") == "index" {
			reply.WriteString(leaf("title", escape(e.Title)) + leaf("isTemplate", templateFlag(e)))
		}
		reply.WriteString(geonetInfo(e) + "</metadata>")
	}
	if g.options.Version == GeoNetwork26 && c.signedIn && g.searches.Load() != turn { // the session's next search has closed it
		sendServiceError(c, http.StatusInternalServerError, "error", "this IndexReader is closed")
		return
	}
	sendXML(c.w, http.StatusOK, reply.String()+"\n</response>")
}

// luceneBounds returns the positions to send, both inclusive and counted from 1.
func (g *GeoNetwork) luceneBounds(query url.Values, count int) (from, to int, err error) {
	from, fromErr := number(query.Get("from"), 1)
	to, toErr := number(query.Get("to"), max(count, from))
	if fromErr != nil || toErr != nil || from < 1 {
		return 0, 0, fmt.Errorf("bad range %q to %q", query.Get("from"), query.Get("to"))
	}
	if g.options.Version == GeoNetwork312 {
		if to < from {
			return 0, 0, fmt.Errorf("bad range: to (%d) is less than from (%d)", to, from)
		}
		return min(from, count+1), min(to, from+99, count), nil
	}
	if g.options.Version == GeoNetwork210 && !query.Has("to") {
		to = 1000
	}
	return min(from, count), min(to, count), nil // past the end, the last record comes again
}

func compileLucene(query url.Values) (predicate, error) {
	templates := cmp.Or(query.Get("_isTemplate"), query.Get("template"), "n")
	conditions := []predicate{func(e *Entry) bool { return !e.Draft && strings.Contains(templates, templateFlag(e)) }}
	box := Box{-180, -90, 180, 90}
	edges := map[string]*float64{"westBL": &box.West, "southBL": &box.South, "eastBL": &box.East, "northBL": &box.North}
	for name := range query {
		value, condition := query.Get(name), predicate(everything)
		var err error
		switch name {
		case "from", "to", "sortBy", "sortOrder", "fast", "buildSummary", "relation", "_isTemplate", "template":
		case "any":
			condition = mentioning(value)
		case "uuid", "_uuid":
			condition = func(e *Entry) bool { return e.UUID == value }
		case "_id":
			condition = func(e *Entry) bool { return strconv.Itoa(e.ID) == value }
		case "_schema":
			condition = func(e *Entry) bool { return e.Schema == Schema(value) }
		case "dateFrom":
			condition, err = dated((*Entry).stamp, "gte", value)
		case "dateTo":
			condition, err = dated((*Entry).stamp, "lte", value)
		case "westBL", "southBL", "eastBL", "northBL":
			if *edges[name], err = strconv.ParseFloat(value, 64); query.Get("relation") == "overlaps" {
				condition = func(e *Entry) bool { return e.Box.Intersects(box) }
			}
		default: // a criterion on a field that no record has
			condition = not(everything)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		conditions = append(conditions, condition)
	}
	return allOf(conditions...), nil
}
