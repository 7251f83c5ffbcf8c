package collectors_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/record/iso"
)

func TestAwkwardRepliesBecomeUTF8(t *testing.T) {
	const latin1, utf8 = "text/xml; charset=ISO-8859-1", `<?xml version="1.0" encoding="UTF-8"?>`
	for _, c := range []struct{ contentType, prolog, name string }{
		{"text/xml", "\r\n  " + utf8, "café"},
		{"text/xml", "\uFEFF\n" + utf8, "café"},
		{"text/xml", "\n" + `<?xml version="1.0" encoding="latin1"?>`, "caf\xE9"},
		{latin1, "", "caf\xE9"},
		{latin1, "\n" + `<?xml version="1.0"?>`, "caf\xE9"},
		{latin1, "", "café"}, // the server's default, and wrong
		{latin1, `<?xml version="1.0" encoding="macintosh"?>`, "caf\x8E"},
		{"text/xml", `<!DOCTYPE a [<!ELEMENT a ANY><!-- < -->]><!-->x-->`, "café"},
	} {
		host, _ := serveMetered(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set("Content-Type", c.contentType); strings.HasSuffix(r.URL.Path, "catalog.xml") {
				io.WriteString(w, c.prolog+catalog(c.name))
			} else {
				io.WriteString(w, c.prolog+`<MD_Metadata xmlns="`+iso.GMD+`"><fileIdentifier><id>`+c.name+`</id></fileIdentifier></MD_Metadata>`)
			}
		}))
		wantIDs(t, listCatalog(t, collectors.Thredds{URL: host + "/catalog.xml"}), "café")

		session, err := new(collectors.Pool).Open(collectors.URLs{host}, collectors.Network{})
		if err != nil {
			t.Fatal(err)
		}
		_, err = session.Fetch(t.Context(), host+"/a.xml", collectors.Validators{}, func(body []byte) error {
			if record := parseISO(t, body); record.Identifier != "café" || record.Bytes[0] != '<' {
				t.Errorf("%q became %q", c, record.Bytes)
			}
			return nil
		})
		if session.Close(); err != nil {
			t.Error(err)
		}
	}
}
