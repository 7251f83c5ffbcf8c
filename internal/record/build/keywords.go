package build

import (
	"cmp"
	"slices"
	"strings"

	"github.com/harvest/harvest/internal/record/listing"
)

// keywordSet is the keywords of one type from one thesaurus.
type keywordSet struct {
	kind, thesaurus string
	words           []string
}

type keywordSets []keywordSet

func (sets *keywordSets) add(kind, thesaurus string, words ...string) {
	if words = slices.DeleteFunc(words, func(word string) bool { return word == "" }); len(words) == 0 {
		return
	}
	// Only the latest are searched, as a catalog may name a vocabulary for each word.
	const lookBack = 32
	recent := (*sets)[max(len(*sets)-lookBack, 0):]
	if i := slices.IndexFunc(recent, func(s keywordSet) bool { return s.kind == kind && s.thesaurus == thesaurus }); i >= 0 {
		recent[i].words = append(recent[i].words, words...)
	} else {
		*sets = append(*sets, keywordSet{kind, thesaurus, words})
	}
}

func (sets *keywordSets) addTerms(kind string, terms []listing.Term) {
	for _, term := range terms {
		sets.add(kind, term.Vocabulary, term.Text)
	}
}

// items returns the items of the lists that the named attributes hold.
func (r *record) items(names ...string) (items []string) {
	for _, name := range names {
		items = append(items, split(r.attribute(name), ",;")...)
	}
	return distinct(items, strings.ToLower)
}

func (r *record) platforms() []string {
	return r.items("platform", "platform_name", "platform_code", "wmo_platform_code")
}

func (r *record) instruments() []string { return r.items("instrument", "sensor") }

func (r *record) keywordSets() (sets keywordSets) {
	sets.add("theme", r.attribute("keywords_vocabulary"), r.items("keywords")...)
	sets.addTerms("theme", r.catalog.Keywords)
	standardNames := cmp.Or(r.attribute("standard_name_vocabulary"), "CF Standard Name Table")
	for _, v := range r.Variables {
		sets.add("theme", standardNames, v.Attributes.Text("standard_name"))
	}
	for _, v := range r.catalog.Variables {
		sets.add("theme", v.Vocabulary, v.VocabularyName)
	}
	if len(sets) == 0 { // data.gov refuses a record without keywords
		sets.add("theme", "", r.quantities()...)
	}
	for _, name := range []string{"mip_era", "activity_id", "experiment_id", "source_id", "featureType"} {
		sets.add("theme", name, r.items(name)...)
	}
	sets.add("theme", "Unidata Common Data Model", r.dataType())
	sets.add("place", "", r.items("sea_name", "area", "site_code")...)
	sets.add("project", "", r.items("project", "program")...)
	sets.addTerms("project", r.catalog.Projects)
	sets.add("platform", r.attribute("platform_vocabulary"), r.platforms()...)
	sets.add("instrument", r.attribute("instrument_vocabulary"), r.instruments()...)
	for _, p := range r.publishers() {
		sets.add("dataCenter", "", cmp.Or(p.organisation, p.person))
	}
	return sets
}

func (r *record) keywords() {
	for _, set := range r.keywordSets() {
		r.in("descriptiveKeywords/MD_Keywords", func() {
			for _, word := range distinct(set.words, strings.ToLower) {
				r.text("keyword", word)
			}
			r.code("type", "MD_KeywordTypeCode", set.kind)
			r.namedSource("thesaurusName", set.thesaurus)
		})
	}
}

func (r *record) acquisition() {
	platforms, instruments := r.platforms(), r.instruments()
	if len(platforms) == 0 { // pycsw 3 refuses instruments alone, which are keywords too
		return
	}
	r.in("gmi:acquisitionInformation/gmi:MI_AcquisitionInformation", func() {
		for _, name := range instruments {
			r.in("gmi:instrument/gmi:MI_Instrument", func() {
				r.text("gmi:identifier/MD_Identifier/code", name)
				r.nothing("gmi:type", "unknown")
			})
		}
		for _, name := range platforms {
			r.in("gmi:platform/gmi:MI_Platform", func() {
				r.text("gmi:identifier/MD_Identifier/code", name)
				r.text("gmi:description", name)
				r.nothing("gmi:instrument", "unknown")
			})
		}
	})
}
