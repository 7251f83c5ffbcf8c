package check

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/harvest/harvest/internal/record/rules"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/land.js
	landJS string
	//go:embed page/shapes.js
	shapesJS string
	//go:embed page/map.js
	mapJS string
	//go:embed page/rows.js
	rowsJS string
	//go:embed page/page.js
	pageJS string
)

// page is what the template sees.
type page struct {
	*Report
	Warned int // records with warnings alone
	Clean  int // records without a problem
	Policy string
	Style  template.CSS
	Script template.JS
}

// WriteHTML writes the report as one page that loads nothing else.
func (r *Report) WriteHTML(w io.Writer) error {
	layout, err := template.New("page").Funcs(template.FuncMap{"commas": commas[int], "count": count}).Parse(pageHTML)
	if err != nil {
		return err
	}
	style, styleSource := inline(pageCSS)
	script, scriptSource := inline(landJS + shapesJS + mapJS + rowsJS + pageJS)
	p := page{
		Report: r,
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src %s; script-src %s",
			styleSource, scriptSource),
		Style:  template.CSS(style),
		Script: template.JS(script),
	}
	for _, f := range r.Files {
		if len(f.Problems) == 0 {
			p.Clean++
		} else if !f.isFolder && f.Problems[0].Severity == rules.Warning {
			p.Warned++
		}
	}
	return layout.Execute(w, p)
}

// inline returns an asset and the policy source that allows it alone. A browser
// hashes the text after normalising line ends, which a checkout may have changed.
func inline(asset string) (text, source string) {
	text = strings.ReplaceAll(asset, "\r\n", "\n")
	sum := sha256.Sum256([]byte(text))
	return text, "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
