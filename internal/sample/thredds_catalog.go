package sample

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// serveCatalog streams the catalog at a path such as "a/b/catalog.xml". Like a
// real one it comes chunked, with no ETag or Last-Modified.
func (t *Thredds) serveCatalog(w http.ResponseWriter, r *http.Request, path string) {
	dir, file := splitPath(path)
	children, found := t.children(dir)
	// Below the top, version 5 looks only at the folder.
	if !found || file != "catalog.xml" && file != "catalog.html" && (dir == "" || t.options.Version == 4) {
		t.notFound(w)
		return
	}
	datasets := t.datasetsIn(dir)
	var subset *Dataset
	if id := r.URL.Query().Get("dataset"); t.options.Version == 5 && strings.ContainsAny(id, " []|%") {
		send(w, http.StatusInternalServerError, typeText, []byte("URISyntaxException: Illegal character in fragment"))
		return
	} else if id != "" && id != collectionID(dir) {
		all := slices.Collect(datasets)
		i := slices.IndexFunc(all, func(d Dataset) bool { return d.ID == id })
		if i < 0 {
			t.notFound(w)
			return
		}
		subset = &all[i]
	}
	if file == "catalog.html" {
		sendPage(w, http.StatusOK, "Catalog /"+dir, "This is the view for browsers. Programs read catalog.xml.")
		return
	}

	w.Header().Set("Content-Type", typeXML)
	w.Header().Set("Transfer-Encoding", "chunked")
	var body io.Writer = w
	if t.options.Gzip && acceptsGzip(r) {
		w.Header().Set("Content-Encoding", "gzip")
		compressor, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
		defer compressor.Close()
		body = compressor
	}
	out := bufio.NewWriterSize(body, 32<<10)
	defer out.Flush()

	t.writeCatalogHead(out)
	if subset != nil {
		t.writeDataset(out, *subset, t.inheritedMetadata())
	} else {
		t.writeCollection(out, dir, children, datasets)
	}
	out.WriteString("</catalog>\n")
}

func acceptsGzip(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Accept-Encoding"), "gzip")
}

func collectionID(dir string) string { return cmp.Or(dir, "root") }

func (t *Thredds) inheritedMetadata() string {
	return `    <metadata inherited="true">
      <serviceName>all</serviceName>
      <dataType>Grid</dataType>` + t.options.Metadata + `
    </metadata>
`
}

func (t *Thredds) title(name string) string { return when(t.options.Namer, "Named ") + escape(name) }

func (t *Thredds) writeCatalogHead(out *bufio.Writer) {
	version, subsetter := "1.2", "ncss/grid"
	if t.options.Version == 4 {
		version, subsetter = "1.0.1", "ncss"
	}
	out.WriteString(xmlDeclaration + `<catalog xmlns="http://www.unidata.ucar.edu/namespaces/thredds/InvCatalog/v1.0"` + xmlnsXLink +
		` name="Example Ocean Observatory" version="` + version + `">
  <service name="all" serviceType="Compound" base="">
    <service name="odap" serviceType="OPENDAP" base="/thredds/dodsC/" />
    <service name="http" serviceType="HTTPServer" base="/thredds/fileServer/" />
    <service name="wms" serviceType="WMS" base="/thredds/wms/" />
    <service name="wcs" serviceType="WCS" base="/thredds/wcs/" />
    <service name="ncss" serviceType="NetcdfSubset" base="/thredds/` + subsetter + `/" />
` + when(t.options.ISO != ISOUnlisted, `    <service name="iso" serviceType="ISO" base="/thredds/iso/" />`+"\n") +
		"  </service>\n")
}

func (t *Thredds) writeCollection(out *bufio.Writer, dir string, children []string, datasets iter.Seq[Dataset]) {
	_, name := splitPath(dir)
	fmt.Fprintf(out, "  <dataset name=\"%s\" ID=\"%s\">\n%s", escape(cmp.Or(name, "Ocean data")), escape(collectionID(dir)), t.inheritedMetadata())
	for _, child := range children {
		// Version 5 leaves the href raw. Version 4 escapes it and gives no name.
		href, name := child, child
		if t.options.Version == 4 {
			href, name = when(dir == "", "/thredds/catalog/")+escapePath(child), ""
		}
		fmt.Fprintf(out, "    <catalogRef xlink:href=\"%s/catalog.xml\" xlink:title=\"%s\" ID=\"%s\" name=\"%s\" />\n",
			escape(href), t.title(child), escape(when(dir != "", dir+"/")+child), escape(name))
	}
	for d := range datasets {
		if t.writeDataset(out, d, "") != nil {
			return
		}
	}
	out.WriteString("  </dataset>\n")
}

// writeDataset fails once the client has left.
func (t *Thredds) writeDataset(out *bufio.Writer, d Dataset, metadata string) error {
	write := func(parts ...string) {
		for _, part := range parts {
			out.WriteString(part)
		}
	}
	write(`    <dataset name="`, t.title(d.Name), `" ID="`, escape(d.ID), `" urlPath="`, escape(d.Path), "\">\n", metadata)
	if d.NoISO {
		write("      <serviceName>http</serviceName>\n")
	}
	if !d.Modified.IsZero() {
		size, units := dataSize(d.Size)
		write(`      <dataSize units="`, units, `">`, size, "</dataSize>\n",
			`      <date type="modified">`, d.Modified.UTC().Format(time.RFC3339Nano), "</date>\n")
	}
	_, err := out.WriteString("    </dataset>\n")
	return err
}

// dataSize rounds to four digits, so a small change of size does not show.
func dataSize(bytes int64) (size, units string) {
	names := []string{"bytes", "Kbytes", "Mbytes", "Gbytes", "Tbytes"}
	value := float64(bytes)
	for value >= 1000 && len(names) > 1 {
		value, names = value/1000, names[1:]
	}
	size = strconv.FormatFloat(value, 'g', 4, 64)
	return size + when(!strings.Contains(size, "."), ".0"), names[0]
}
