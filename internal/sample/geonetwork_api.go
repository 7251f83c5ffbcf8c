package sample

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// serveAPI answers /srv/api/{path}. The path is still escaped.
func (g *GeoNetwork) serveAPI(c call, path string) {
	v4 := g.options.Version.isElastic()
	if v4 && (path == "me" || path == "site") {
		g.issueXSRFToken(c.w)
	}
	switch {
	case path == "site":
		site := map[string]string{
			"system/platform/version": string(g.options.Version), "system/platform/subVersion": "0",
			"system/site/name": "Example Ocean Catalog", "system/site/siteId": uuidOf("site"),
		}
		if c.portal != "" {
			site["node/id"] = c.portal
		}
		sendJSON(c.w, http.StatusOK, site)
	case path == "me" && c.signedIn:
		sendJSON(c.w, http.StatusOK, map[string]string{"id": "1", "username": g.options.Username, "profile": "Administrator"})
	case path == "me":
		c.w.WriteHeader(http.StatusNoContent)
	case path == "groups":
		sendJSON(c.w, http.StatusOK, json.RawMessage(`[{"id":2,"name":"sample"},{"id":3,"name":"ocean"}]`))
	case path == "search/records/_search" && v4 && c.r.Method == http.MethodPost:
		g.serveSearch(c, g.searchElastic)
	case path == "records" && c.r.Method == http.MethodPut:
		g.publish(c)
	case path == "records" && c.r.Method == http.MethodDelete && c.signedIn:
		g.deleteListed(c)
	case strings.HasPrefix(path, "records/") && c.r.Method == http.MethodPut && c.signedIn:
		g.share(c, strings.TrimPrefix(path, "records/"))
	case strings.HasPrefix(path, "records/"):
		g.serveRecord(c, strings.TrimPrefix(path, "records/"))
	default:
		sendAPIError(c, http.StatusNotFound, "No endpoint for "+path)
	}
}

func sendJSON[T any](w http.ResponseWriter, status int, value T) {
	body, err := json.Marshal(value)
	if err != nil {
		sendErrorPage(w, http.StatusInternalServerError, err.Error())
		return
	}
	send(w, status, typeJSON, body)
}

// sendAPIError has a body only for a client that names JSON or XML.
func sendAPIError(c call, status int, message string) {
	code := cmp.Or(map[int]string{http.StatusNotFound: "resource_not_found", http.StatusForbidden: "forbidden"}[status], "unsatisfied_request_parameter")
	switch {
	case c.accepts("application/json"):
		sendJSON(c.w, status, map[string]string{"code": code, "message": http.StatusText(status), "description": message})
	case c.accepts("application/xml"):
		sendXML(c.w, status, nest("apiError", leaf("code", code), leaf("message", http.StatusText(status)), leaf("description", escape(message))))
	default:
		c.w.WriteHeader(status)
	}
}

func (g *GeoNetwork) serveRecord(c call, path string) {
	escaped, view, _ := strings.Cut(path, "/")
	id, err := url.PathUnescape(escaped)
	if err != nil || strings.ContainsAny(id, `/\;%`) {
		sendErrorPage(c.w, http.StatusBadRequest, "The request was rejected because of a character in its URL.")
		return
	}
	e := g.lookup(id)
	if e == nil {
		e = g.lookupID(id)
	}
	switch deleting := c.r.Method == http.MethodDelete; {
	case e == nil || e.Draft || view != "" && view != "formatters/xml":
		sendAPIError(c, http.StatusNotFound, "Metadata with UUID '"+id+"' not found.")
	case !c.mayView(e) || deleting && !c.signedIn:
		sendAPIError(c, http.StatusForbidden, "Operation not allowed")
	case deleting:
		g.Delete(e.UUID)
		c.w.WriteHeader(http.StatusNoContent)
	case view == "" && (c.accepts("*/*") || c.accepts("text/html")):
		sendPage(c.w, http.StatusOK, e.Title, storyOf(e.UUID).abstract(e.Revision))
	case c.accepts("application/json") && g.options.Version == GeoNetwork312:
		sendJSON(c.w, http.StatusOK, map[string]map[string]string{"gmd:fileIdentifier": {"gco:CharacterString": e.UUID}})
	default:
		if c.r.FormValue("increasePopularity") != "false" {
			g.popularity.Add(1)
		}
		g.sendRecord(c, e)
	}
}

func (g *GeoNetwork) publish(c call) {
	query := c.r.URL.Query()
	switch group := query.Get("group"); {
	case !c.signedIn:
		sendAPIError(c, http.StatusForbidden, "Access is denied")
	case !strings.HasPrefix(c.r.Header.Get("Content-Type"), "application/xml"):
		sendAPIError(c, http.StatusUnsupportedMediaType, "Content type not supported")
	case group == "" && g.options.Version == GeoNetwork44:
		sendAPIError(c, http.StatusBadRequest, "Required request parameter 'group' is not present")
	case group != "" && !isGroup(group):
		sendAPIError(c, http.StatusBadRequest, "Group '"+group+"' not found")
	default:
		g.importRecord(c, query)
	}
}

func (g *GeoNetwork) importRecord(c call, query url.Values) {
	body, readErr := io.ReadAll(c.r.Body)
	root, err := parseXML(body)
	if err = cmp.Or(readErr, err); err != nil {
		sendAPIError(c, http.StatusBadRequest, "XML fragment is invalid: "+err.Error())
		return
	}
	e := publishedEntry(root, body)
	if e.Schema == "" || e.Schema == ISO19115_2 {
		sendAPIError(c, http.StatusBadRequest, "Autodetecting schema failed for metadata record with root element "+root.Tag)
		return
	}
	processing := query.Get("uuidProcessing")
	if e.UUID == "" || processing == "GENERATEUUID" {
		e.UUID = uuidOf(rand.Text())
	}
	e.Private = query.Get("publishToAll") != "true"
	switch old := g.lookup(e.UUID); {
	case old == nil:
	case processing != "OVERWRITE":
		sendAPIError(c, http.StatusBadRequest, "A record with UUID '"+e.UUID+"' already exist and you choose no action on UUID processing.")
		return
	case g.options.Version == GeoNetwork44: // updated in place, with its privileges
		e.Private = e.Private && old.Private
	default:
		g.Delete(e.UUID)
	}
	g.Put(e)
	stored, _ := g.Entry(e.UUID)
	sendJSON(c.w, http.StatusCreated, processingReport{
		UUID:      uuidOf(rand.Text()),
		Errors:    []string{},
		Processed: 1,
		Infos:     map[int][]recordInfo{stored.ID: {{fmt.Sprintf("Metadata imported from XML with UUID '%s'", e.UUID), e.UUID}}},
	})
}

// deleteListed splits a lone value at its commas, as Spring does.
func (g *GeoNetwork) deleteListed(c call) {
	uuids := c.r.URL.Query()["uuids"]
	if len(uuids) == 1 {
		uuids = strings.Split(uuids[0], ",")
	}
	report := processingReport{UUID: uuidOf(rand.Text()), Errors: []string{}, Infos: map[int][]recordInfo{}}
	for _, uuid := range slices.Compact(slices.Sorted(slices.Values(uuids))) {
		switch e := g.lookup(uuid); {
		case e == nil:
			report.Absent++
		case g.options.GuardPublic && !e.Private:
			report.Infos[e.ID] = []recordInfo{{"The user has no permissions to delete published metadata.", uuid}}
		default:
			g.Delete(uuid)
			report.Processed++
		}
	}
	sendJSON(c.w, http.StatusOK, report)
}

// share answers PUT {id}/unpublish and {id}/group. Entries keep no group.
func (g *GeoNetwork) share(c call, path string) {
	escaped, change, _ := strings.Cut(path, "/")
	id, _ := url.PathUnescape(escaped) // the server has parsed the path
	group, _ := io.ReadAll(c.r.Body)   // half a number is no group
	switch e := cmp.Or(g.lookup(id), g.lookupID(id)); {
	case e != nil && change == "unpublish":
		private := *e
		private.Private = true
		g.Put(private)
	case e != nil && change == "group" && isGroup(string(group)):
	default:
		sendAPIError(c, http.StatusNotFound, "No such record, group or change: "+path)
		return
	}
	c.w.WriteHeader(http.StatusNoContent)
}

func isGroup(id string) bool { return id == "2" || id == "3" }

type processingReport struct {
	UUID           string               `json:"uuid"` // of the report, not of the record
	Errors         []string             `json:"errors"`
	MetadataErrors struct{}             `json:"metadataErrors"`
	Processed      int                  `json:"numberOfRecordsProcessed"`
	Absent         int                  `json:"numberOfNullRecords"`
	WithErrors     int                  `json:"numberOfRecordsWithErrors"`
	Infos          map[int][]recordInfo `json:"metadataInfos"`
}

type recordInfo struct {
	Message string `json:"message"`
	UUID    string `json:"uuid"`
}
