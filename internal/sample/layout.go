package sample

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const xmlDeclaration = `<?xml version="1.0" encoding="UTF-8"?>` + "\n"

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace

// nest wraps children in a path of start tags such as `a > b id="1"`, indenting
// each level. Empty children are left out.
func nest(path string, children ...string) string {
	markup := strings.Join(slices.DeleteFunc(children, func(child string) bool { return child == "" }), "\n")
	for _, tag := range slices.Backward(strings.Split(path, " > ")) {
		markup = "<" + tag + ">\n  " + strings.ReplaceAll(markup, "\n", "\n  ") + "\n" + endTag(tag)
	}
	return markup
}

// leaf is like nest, but the innermost element holds text.
func leaf(path, text string) string {
	const separator = " > "
	if i := strings.LastIndex(path, separator); i >= 0 {
		return nest(path[:i], leaf(path[i+len(separator):], text))
	}
	return "<" + path + ">" + text + endTag(path)
}

func endTag(startTag string) string {
	name, _, _ := strings.Cut(startTag, " ")
	return "</" + name + ">"
}

func when(condition bool, markup string) string {
	if condition {
		return markup
	}
	return ""
}

// facts are the parts in which records of one form differ.
type facts struct {
	story
	identifier, parent, title string
	stamp                     string
	box                       Box
	revision                  int
	host, path                string // of the access links
	translated, documentID    string // ncISO's marks of one request
}

// slots gives the text of each ${name} in a record's markup.
var slots = map[string]func(*facts) string{
	"identifier":   func(f *facts) string { return f.identifier },
	"parent":       func(f *facts) string { return f.parent },
	"title":        func(f *facts) string { return f.title },
	"stamp":        func(f *facts) string { return f.stamp },
	"abstract":     func(f *facts) string { return f.abstract(f.revision) },
	"owner":        func(f *facts) string { return f.owner },
	"mail":         func(f *facts) string { return f.mail },
	"keyword":      func(f *facts) string { return f.subject.keyword },
	"variable":     func(f *facts) string { return f.subject.variable },
	"standardName": func(f *facts) string { return f.subject.standardName },
	"units":        func(f *facts) string { return f.subject.units },
	"begin":        func(f *facts) string { return f.begin() },
	"end":          func(f *facts) string { return f.end() },
	"west":         func(f *facts) string { return decimal(f.box.West) },
	"south":        func(f *facts) string { return decimal(f.box.South) },
	"east":         func(f *facts) string { return decimal(f.box.East) },
	"north":        func(f *facts) string { return decimal(f.box.North) },
	"host":         func(f *facts) string { return f.host },
	"path":         func(f *facts) string { return f.path },
	"translated":   func(f *facts) string { return f.translated },
	"documentID":   func(f *facts) string { return f.documentID },
}

func decimal(degrees float64) string { return strconv.FormatFloat(degrees, 'f', -1, 64) }

// A layout is a record cut at its slots. Writing one is little more than a
// copy, which keeps the server out of the way in benchmarks.
type layout []segment

type segment struct {
	markup string
	slot   func(*facts) string // follows the markup; nil in the last segment
}

func compile(markup string) layout {
	var l layout
	for {
		before, after, found := strings.Cut(markup, "${")
		if !found {
			return append(l, segment{markup: before})
		}
		name, rest, _ := strings.Cut(after, "}")
		if slots[name] == nil {
			panic("sample: unknown slot " + name)
		}
		l, markup = append(l, segment{before, slots[name]}), rest
	}
}

func (l layout) write(buf *bytes.Buffer, f *facts) {
	for _, s := range l {
		buf.WriteString(s.markup)
		if s.slot != nil {
			buf.WriteString(escape(s.slot(f)))
		}
	}
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func borrowBuffer() *bytes.Buffer {
	buf := buffers.Get().(*bytes.Buffer)
	buf.Reset()
	return buf
}

const (
	typeXML  = "application/xml;charset=UTF-8"
	typeHTML = "text/html;charset=UTF-8"
	typeJSON = "application/json"
	typeText = "text/plain"
)

// send writes a whole reply. A write can only fail because the client left.
func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func sendXML(w http.ResponseWriter, status int, markup string) {
	send(w, status, typeXML, []byte(xmlDeclaration+markup+"\n"))
}

// sendPage writes a web page that, like most, is not well-formed XML.
func sendPage(w http.ResponseWriter, status int, title, message string) {
	send(w, status, typeHTML, []byte(`<!doctype html><html lang="en"><head><meta charset="utf-8"><title>`+escape(title)+
		"</title></head><body><h1>"+escape(title)+"</h1><hr><p>"+escape(message)+"</body></html>\n"))
}

// sendErrorPage writes the error page of a servlet container.
func sendErrorPage(w http.ResponseWriter, status int, message string) {
	sendPage(w, status, "HTTP Status "+strconv.Itoa(status)+" – "+http.StatusText(status), message)
}

func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
