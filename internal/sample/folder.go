package sample

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// File is a file in a [Folder].
type File struct {
	Path     string // unescaped and below the folder, such as "2024/a.xml"
	Body     []byte
	Modified time.Time
}

// Files returns n ISO 19139 records in dir, modified an hour apart. Their
// identifiers are distinct, also from those of other directories.
func Files(dir string, n int) []File {
	files := make([]File, n)
	for i := range files {
		path := fmt.Sprintf("%srecord_%05d.xml", when(dir != "", dir+"/"), i)
		e := Entry{UUID: uuidOf(path), Changed: epoch.Add(time.Duration(i) * time.Hour)}
		files[i] = File{Path: path, Body: e.Record(0), Modified: e.Changed}
	}
	return files
}

// ERDDAPFile returns the record of a dataset that ERDDAP loaded on some day. That
// day is also the creation date, unless the dataset gives one.
func ERDDAPFile(id, loaded, created string) File {
	return File{Path: id + "_iso19115.xml", Body: fmt.Appendf(nil, `<gmi:MI_Metadata xmlns:gmi="http://www.isotc211.org/2005/gmi"
  xmlns:gmd="http://www.isotc211.org/2005/gmd" xmlns:gco="http://www.isotc211.org/2005/gco">
  <gmd:fileIdentifier><gco:CharacterString>%s</gco:CharacterString></gmd:fileIdentifier>
  <gmd:dateStamp><gco:Date>%s</gco:Date></gmd:dateStamp>
  <gmd:identificationInfo><gmd:MD_DataIdentification><gmd:citation><gmd:CI_Citation>
    <gmd:date><gmd:CI_Date><gmd:date><gco:Date>%s</gco:Date></gmd:date></gmd:CI_Date></gmd:date>
  </gmd:CI_Citation></gmd:citation></gmd:MD_DataIdentification></gmd:identificationInfo>
  <gmd:metadataMaintenance><gmd:MD_MaintenanceInformation><gmd:maintenanceNote>
    <gco:CharacterString>This record was created from dataset metadata by ERDDAP Version 2.25</gco:CharacterString>
  </gmd:maintenanceNote></gmd:MD_MaintenanceInformation></gmd:metadataMaintenance>
</gmi:MI_Metadata>`, id, loaded, cmp.Or(created, loaded))}
}

// ListingStyle is the web server whose directory pages a [Folder] imitates.
type ListingStyle int

// Every style has links that lead out of the directory.
const (
	Apache ListingStyle = iota // a table with sort links
	Nginx                      // preformatted, with long names cut short
	IIS                        // upper-case tags and absolute hrefs
	ERDDAP                     // a table whose hrefs hold character references
)

// FolderOptions configures a [Folder].
type FolderOptions struct {
	Style        ListingStyle
	NoValidators bool // send neither ETag nor Last-Modified
	// GzipTags ends each ETag in -gzip, as Apache does when it compresses, and
	// goes on comparing with the tag without that.
	GzipTags bool
	PageSize int // entries on each page of a listing
	// BreakAfter ends a listing after that many entries, with BrokenEnding.
	BreakAfter   int
	BrokenEnding string
	// Loop names a symbolic link in the top folder to that folder.
	Loop string
}

// Folder is a web accessible folder under /waf/.
type Folder struct {
	options FolderOptions

	mu    sync.RWMutex
	files map[string]File
}

const folderRoot = "/waf/"

// NewFolder returns an empty folder.
func NewFolder(options FolderOptions) *Folder {
	return &Folder{options: options, files: map[string]File{}}
}

// Put adds files, replacing any with the same path.
func (f *Folder) Put(files ...File) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, file := range files {
		file.Modified = cmp.Or(file.Modified, epoch)
		f.files[file.Path] = file
	}
}

// Delete removes the file at path, if there is one.
func (f *Folder) Delete(path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.files, path)
}

// Files returns every file, in the order of their paths.
func (f *Folder) Files() []File {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.SortedFunc(maps.Values(f.files), func(a, b File) int { return strings.Compare(a.Path, b.Path) })
}

func (f *Folder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := f.followLoop(strings.TrimPrefix(r.URL.Path, folderRoot))
	f.mu.RLock()
	file, isFile := f.files[path]
	f.mu.RUnlock()
	if isFile {
		f.serveFile(w, r, file)
		return
	}
	location := strings.TrimSuffix(r.URL.Path, "/") + "/"
	dir, inside := strings.CutPrefix(location, folderRoot)
	switch members := f.members(f.followLoop(dir)); {
	case !inside || f.followLoop(dir) != "" && len(members) == 0:
		sendPage(w, http.StatusNotFound, "404 Not Found", "The requested URL was not found on this server.")
	case location != r.URL.Path:
		http.Redirect(w, r, escapePath(location), http.StatusMovedPermanently)
	default:
		f.sendListing(w, r, members)
	}
}

func (f *Folder) followLoop(path string) string {
	for f.options.Loop != "" && strings.HasPrefix(path, f.options.Loop+"/") {
		path = path[len(f.options.Loop)+1:]
	}
	return path
}

func (f *Folder) serveFile(w http.ResponseWriter, r *http.Request, file File) {
	var modified time.Time
	if !f.options.NoValidators {
		modified = file.Modified
		w.Header().Set("ETag", fmt.Sprintf(`"%x-%x"`, len(file.Body), crc32.ChecksumIEEE(file.Body)))
	}
	if tag := w.Header().Get("ETag"); f.options.GzipTags && !strings.Contains(r.Header.Get("If-None-Match"), tag) {
		w.Header().Set("ETag", strings.TrimSuffix(tag, `"`)+`-gzip"`)
		send(w, http.StatusOK, "application/xml", file.Body)
		return
	}
	http.ServeContent(w, r, file.Path, modified, bytes.NewReader(file.Body))
}

// members returns what is directly in dir, by name. A folder's ends in a slash.
func (f *Folder) members(dir string) map[string]File {
	f.mu.RLock()
	defer f.mu.RUnlock()
	members := map[string]File{}
	if dir == "" && f.options.Loop != "" {
		members[f.options.Loop+"/"] = File{Modified: epoch}
	}
	for path, file := range f.files {
		name, inside := strings.CutPrefix(path, dir)
		if folder, _, nested := strings.Cut(name, "/"); inside && nested {
			members[folder+"/"] = File{Modified: epoch}
		} else if inside {
			members[name] = file
		}
	}
	return members
}

func (f *Folder) sendListing(w http.ResponseWriter, r *http.Request, members map[string]File) {
	location := r.URL.Path
	parent, _ := splitPath(strings.TrimSuffix(location, "/"))
	parent = escape(escapePath(parent + "/"))
	const sortLinks = `<tr><th><a href="?C=N;O=D">Name</a></th><th><a href="?C=M;O=A">Last modified</a></th><th><a href="?C=S;O=A">Size</a></th></tr>`
	page := map[ListingStyle]struct{ server, head, foot string }{
		Apache: {"Apache", "<table>" + sortLinks + `<tr><td><a href="` + parent + `">Parent Directory</a></td></tr>`, "</table>"},
		Nginx:  {"nginx", `<hr><pre><a href="../">../</a>`, "</pre><hr>"},
		IIS:    {"Microsoft-IIS/10.0", `<hr><pre><A HREF="` + parent + `">[To Parent Directory]</A><br><br>`, "</pre><hr>"},
		ERDDAP: {"Apache-Coyote/1.1", "<table>" + sortLinks + `<tr><td><a href="&#x2e;&#x2e;">Parent Directory</a></td></tr>`,
			`</table><a href="/erddap/index.html">ERDDAP</a> <a href="/erddap/rss/all.xml">Feed</a> <a href="mailto:data@example.org">Contact</a>`},
	}[f.options.Style]

	body := fmt.Appendf(nil, "<html><head><title>Index of %[1]s</title></head><body><h1>Index of %[1]s</h1>\n%s\n", escape(location), page.head)
	names, foot := slices.Sorted(maps.Keys(members)), page.foot+"</body></html>\n"
	if size := f.options.PageSize; size > 0 {
		number, _ := strconv.Atoi(r.FormValue("page"))
		number = max(number, 1)
		foot = when(number > 1, fmt.Sprintf(`<a href="?page=%d">Back</a> `, number-1)) +
			when(number*size < len(names), fmt.Sprintf(`<a href="?page=%d">Next</a>`, number+1)) + foot
		names = names[min((number-1)*size, len(names)):min(number*size, len(names))]
	}
	if n := f.options.BreakAfter; 0 < n && n < len(names) {
		names, foot = names[:n], f.options.BrokenEnding
	}
	for _, name := range names {
		body = append(body, f.options.Style.row(location, name, members[name])...)
	}
	w.Header().Set("Server", page.server)
	send(w, http.StatusOK, typeHTML, append(body, foot...))
}

func (s ListingStyle) row(location, name string, file File) string {
	const tableRow = `<tr><td><a href="%s">%s</a></td><td align="right">%s</td><td align="right">%d</td></tr>` + "\n"
	href := escape((&url.URL{Path: name}).String()) // starts with ./ if the name has a colon
	modified, size := file.Modified.UTC(), len(file.Body)
	switch s {
	case Nginx:
		if letters := []rune(name); len(letters) > 50 {
			name = string(letters[:47]) + "..>"
		}
		return fmt.Sprintf("<a href=\"%s\">%s</a> %20s %19d\n", href, escape(name), modified.Format("02-Jan-2006 15:04"), size)
	case IIS:
		return fmt.Sprintf(`%19s %12s <A HREF="%s">%s</A><br>`, modified.Format("1/2/2006 3:04 PM"),
			cmp.Or(when(strings.HasSuffix(name, "/"), "&lt;dir&gt;"), fmt.Sprint(size)),
			escape(escapePath(location+name)), escape(strings.TrimSuffix(name, "/")))
	case ERDDAP:
		href = strings.NewReplacer(".", "&#x2e;", "_", "&#x5f;", "/", "&#x2f;").Replace(href)
		return fmt.Sprintf(tableRow, href, escape(name), modified.Format("02-Jan-2006 15:04"), size)
	}
	return fmt.Sprintf(tableRow, href, escape(name), modified.Format("2006-01-02 15:04"), size)
}
