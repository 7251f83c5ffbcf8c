package sample

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"
)

// An elasticQuery is one clause of the part of the query language that a
// harvester needs.
type elasticQuery struct {
	MatchAll *struct{} `json:"match_all"`
	Bool     *struct {
		Filter, Must, Should clauses
		MustNot              clauses `json:"must_not"`
	}
	Term       map[string]string
	Terms      map[string][]string
	Range      map[string]map[string]string
	MultiMatch *struct {
		Query  string
		Fields []string
	} `json:"multi_match"`
	GeoShape *struct {
		Geom struct {
			Shape struct{ Coordinates [2][2]float64 }
		}
	} `json:"geo_shape"`
}

// clauses is an array of queries, or a single one in its place.
type clauses struct {
	queries []elasticQuery
	single  bool
}

func (c *clauses) UnmarshalJSON(data []byte) error {
	if c.single = bytes.HasPrefix(data, []byte("{")); c.single {
		c.queries = make([]elasticQuery, 1)
		return json.Unmarshal(data, &c.queries[0])
	}
	return json.Unmarshal(data, &c.queries)
}

func (g *GeoNetwork) compileElastic(q elasticQuery) (predicate, error) {
	switch {
	case q.MatchAll != nil:
		return everything, nil
	case q.Bool != nil:
		required, requiredErr := g.compileClauses(slices.Concat(q.Bool.Filter.queries, q.Bool.Must.queries))
		excluded, excludedErr := g.compileClauses(q.Bool.MustNot.queries)
		options, optionsErr := g.compileClauses(q.Bool.Should.queries)
		if len(options) > 0 && len(required) == 0 { // beside required clauses they only affect the score
			required = []predicate{anyOf(options...)}
		}
		return allOf(append(required, not(anyOf(excluded...)))...), errors.Join(requiredErr, excludedErr, optionsErr)
	case q.Range != nil:
		return compileRange(q.Range)
	case q.GeoShape != nil:
		corners := q.GeoShape.Geom.Shape.Coordinates
		return intersecting(Box{West: corners[0][0], North: corners[0][1], East: corners[1][0], South: corners[1][1]}), nil
	case q.MultiMatch != nil:
		// From 4.2 on, the text is in the subfields of "any" only.
		if !slices.ContainsFunc(q.MultiMatch.Fields, func(field string) bool { return strings.HasPrefix(field, "any.") }) {
			return not(everything), nil
		}
		return mentioning(q.MultiMatch.Query), nil
	}
	for name, value := range q.Term {
		return func(e *Entry) bool { return g.field(e, name) == value }, nil
	}
	for name, values := range q.Terms {
		return func(e *Entry) bool { return slices.Contains(values, g.field(e, name)) }, nil
	}
	return nil, errors.New("unknown query")
}

func (g *GeoNetwork) compileClauses(queries []elasticQuery) ([]predicate, error) {
	var conditions []predicate
	for _, query := range queries {
		condition, err := g.compileElastic(query)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
	}
	return conditions, nil
}

func compileRange(ranges map[string]map[string]string) (predicate, error) {
	var conditions []predicate
	for name, limits := range ranges {
		date := map[string]func(*Entry) time.Time{"changeDate": (*Entry).changed, "dateStamp": (*Entry).stamp}[name]
		if date == nil {
			return not(everything), nil
		}
		for operator, literal := range limits {
			condition, err := dated(date, operator, literal)
			if err != nil {
				return nil, err
			}
			conditions = append(conditions, condition)
		}
	}
	return allOf(conditions...), nil
}
