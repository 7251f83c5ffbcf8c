package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/harvest/harvest/internal/feed/links"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/rules"
)

// No catalog refuses a record for its links, so these are warnings.
var (
	linkDead = rules.Define("link-dead", rules.Warning, "dead link",
		"Tell the record's publisher. If a server has moved, harvest with --modifier 'replace=//gmd:URL=|OLD|NEW|'")
	linkUnverified = rules.Define("link-unverified", rules.Warning, "could not tell whether a link works",
		"It may be sound. Open it yourself, or check again later.")
)

// noteLinks adds the record's links to set, and keeps their results to come.
func (f *File) noteLinks(record *iso.Record, set *links.Set) {
	noted := map[*links.Result]bool{}
	for _, link := range links.Find(iso.Whole(record.Tree().Root())) {
		if result := set.Add(link); !noted[result] {
			noted[result], f.Links = true, append(f.Links, result)
		}
	}
}

// askLinks asks for the links in set, and leaves each file those that did not prove alive.
func askLinks(ctx context.Context, set *links.Set, client *fetch.Client, files []File) (*links.Totals, error) {
	totals, err := set.Ask(ctx, client)
	if err != nil {
		return nil, err
	}
	for i := range files {
		f := &files[i]
		f.Links = slices.DeleteFunc(f.Links, func(link *links.Result) bool { return link.Status == links.Alive })
		f.addLinks(linkDead, links.Dead)
		f.addLinks(linkUnverified, links.Unverified)
	}
	return &totals, nil
}

// addLinks names the first link that has the status, and counts the others.
func (f *File) addLinks(rule *rules.Rule, status links.Status) {
	found := slices.DeleteFunc(slices.Clone(f.Links), func(link *links.Result) bool { return link.Status != status })
	if len(found) == 0 {
		return
	}
	detail := fmt.Sprintf("%s (%s)", clip(found[0].URL, maxTextLength/2), found[0].Reason)
	if len(found) > 1 {
		detail += ", and " + count(len(found)-1, "other")
	}
	f.add(rule, detail)
}

// LinkSummary words r.Links, which must not be nil.
func (r *Report) LinkSummary() string {
	return fmt.Sprintf("%s alive, %s dead, %s unverified", commas(r.Links.Alive), commas(r.Links.Dead), commas(r.Links.Unverified))
}
