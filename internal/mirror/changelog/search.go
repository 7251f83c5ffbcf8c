package changelog

import (
	"net/url"
	"slices"
	"strings"
)

// About returns the lines about the records whose file, URL, ID or identifier
// contains text, in any letter case. A record is followed through its names: a
// line of publishing knows only the file and the identifier, and a failure may
// know only the URL.
func About(lines []Line, text string) []Line {
	text = strings.ToLower(text)
	matches := func(l Line) bool {
		unescaped, _ := url.PathUnescape(l.URL)
		return slices.ContainsFunc([]string{l.File, l.PreviousFile, l.URL, unescaped, l.ID, l.Identifier, l.PreviousIdentifier},
			func(field string) bool { return strings.Contains(strings.ToLower(field), text) })
	}
	files, urls := map[string]bool{}, map[string]bool{}
	for _, l := range lines {
		if matches(l) {
			files[l.File], files[l.PreviousFile], urls[l.URL] = true, true, true
		}
	}
	files[""], urls[""] = false, false
	return slices.DeleteFunc(slices.Clone(lines), func(l Line) bool {
		return !files[l.File] && !files[l.PreviousFile] && !urls[l.URL] && !matches(l)
	})
}
