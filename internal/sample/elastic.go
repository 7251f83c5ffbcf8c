package sample

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

type elasticRequest struct {
	From           int                    `json:"from"`
	Size           int                    `json:"size"`
	TrackTotalHits bool                   `json:"track_total_hits"`
	Sort           []map[string]direction `json:"sort"`
	SearchAfter    []string               `json:"search_after"`
	Source         sourceFields           `json:"_source"`
	Query          *elasticQuery          `json:"query"`
}

// A direction is "asc" or "desc", bare or as the order of an object.
type direction string

func (d *direction) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, &struct{ Order *direction }{d})
	}
	return json.Unmarshal(data, (*string)(d))
}

// sourceFields is an array of names, bare or as the includes of an object.
type sourceFields []string

func (s *sourceFields) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, &struct{ Includes *sourceFields }{s})
	}
	return json.Unmarshal(data, (*[]string)(s))
}

type elasticReply struct {
	TimedOut bool           `json:"timed_out"`
	Shards   map[string]int `json:"_shards"`
	Hits     struct {
		Total struct {
			Value    int    `json:"value"`
			Relation string `json:"relation"`
		} `json:"total"`
		Hits []elasticHit `json:"hits"`
	} `json:"hits"`
}

type elasticHit struct {
	Index  string                     `json:"_index"`
	ID     string                     `json:"_id"`
	Source map[string]json.RawMessage `json:"_source"`
	Sort   []string                   `json:"sort,omitempty"`
}

func windowExceeded(window int) string {
	return fmt.Sprintf("Result window is too large, from + size must be less than or equal to: [%d]", window)
}

// searchElastic is the Elasticsearch proxy of 4.x.
func (g *GeoNetwork) searchElastic(c call) {
	body, err := io.ReadAll(c.r.Body)
	var reply *elasticReply
	if err == nil {
		reply, err = g.runElastic(body, c.audience)
	}
	if err != nil {
		sendErrorPage(c.w, http.StatusBadRequest, "Error is: Bad Request. "+err.Error())
		return
	}
	sendJSON(c.w, http.StatusOK, reply)
}

func (g *GeoNetwork) runElastic(body []byte, caller audience) (*elasticReply, error) {
	request := elasticRequest{Size: 10}
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	by, err := request.sorting()
	switch {
	case err != nil:
		return nil, err
	case request.From+request.Size > g.options.Window:
		return nil, errors.New(windowExceeded(g.options.Window))
	case len(request.SearchAfter) > 0 && (request.From != 0 || len(request.SearchAfter) != len(request.Sort)):
		return nil, errors.New("search_after needs a value for each sort field, and from must be 0")
	}

	// The proxy adds its own filter only where there is a query to add it to.
	var conditions []predicate
	if query := request.Query; query != nil {
		if query.Bool != nil && query.Bool.Filter.single {
			query.Bool.Filter = clauses{} // overwritten by the proxy's
		}
		matches, err := g.compileElastic(*query)
		if err != nil {
			return nil, err
		}
		showDrafts := bytes.Contains(body, []byte(`"draft":`))
		conditions = []predicate{caller.finds, matches, func(e *Entry) bool { return showDrafts || !e.Draft }}
	}
	return g.elasticPage(g.search(by, conditions...), request, by), nil
}

func (r elasticRequest) sorting() (sorting, error) {
	if len(r.Sort) == 0 {
		return sorting{}, nil
	}
	for field, order := range map[string]order{"uuid": byUUID, "id": byIDText} {
		if way, found := r.Sort[0][field]; found && len(r.Sort) == 1 {
			return sorting{order, way == "desc"}, nil
		}
	}
	return sorting{}, fmt.Errorf("no mapping found for %v in order to sort on", r.Sort)
}

func (g *GeoNetwork) elasticPage(found []*Entry, request elasticRequest, by sorting) *elasticReply {
	const countedByDefault = 10_000
	reply := &elasticReply{Shards: map[string]int{"total": 1, "successful": 1, "skipped": 0, "failed": 0}}
	total := &reply.Hits.Total
	total.Value, total.Relation = len(found), "eq"
	if !request.TrackTotalHits && len(found) > countedByDefault {
		total.Value, total.Relation = countedByDefault, "gte"
	}

	offset := request.From
	if len(request.SearchAfter) > 0 {
		offset, _ = slices.BinarySearchFunc(found, request.SearchAfter[0], func(e *Entry, after string) int {
			position := strings.Compare(by.value(e), after)
			if by.descending {
				position = -position
			}
			return cmp.Or(position, -1) // an equal value was on the last page
		})
	}
	reply.Hits.Hits = []elasticHit{}
	for _, e := range page(found, offset, request.Size) {
		hit := elasticHit{Index: "gn-records", ID: e.key(), Source: g.source(e, request.Source)}
		if by.order != byArrival {
			hit.Sort = []string{by.value(e)}
		}
		reply.Hits.Hits = append(reply.Hits.Hits, hit)
	}
	return reply
}

var indexedFields = []string{"uuid", "id", "documentStandard", "changeDate", "dateStamp", "isTemplate", "draft", "isHarvested", "resourceTitleObject"}

func (g *GeoNetwork) source(e *Entry, includes []string) map[string]json.RawMessage {
	source := map[string]json.RawMessage{"owner": []byte(`"1"`)} // comes unasked
	for _, name := range indexedFields {
		asked := func(include string) bool { return include == name || strings.HasPrefix(include, name+".") }
		if len(includes) > 0 && !slices.ContainsFunc(includes, asked) {
			continue
		}
		source[name], _ = json.Marshal(g.field(e, name)) // a string always encodes
		if name == "resourceTitleObject" {
			source[name] = fmt.Appendf(nil, `{"default":%s}`, source[name])
		}
	}
	return source
}

// field returns an indexed value. Numbers and booleans are strings too.
func (g *GeoNetwork) field(e *Entry, name string) string {
	const millisecondTime = "2006-01-02T15:04:05.000Z"
	switch name {
	case "uuid":
		return e.UUID
	case "id":
		return strconv.Itoa(e.ID)
	case "documentStandard":
		return string(e.Schema)
	case "changeDate":
		return e.Changed.UTC().Format(millisecondTime)
	case "dateStamp":
		return e.stamp().UTC().Format(millisecondTime)
	case "isTemplate":
		return templateFlag(e)
	case "draft":
		return cmp.Or(when(e.Draft, "y"), when(g.lookup(e.UUID+"-draft") != nil, "e"), "n")
	case "isHarvested":
		return "false"
	case "resourceTitleObject":
		return e.Title
	}
	return ""
}
