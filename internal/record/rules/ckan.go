package rules

import (
	"strings"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
)

const repairForCKAN = useRepair + "=ckan"

var (
	ckanRoot = Define("ckan-root", Error, "CKAN does not recognise the root",
		"It must be spelled gmd:MD_Metadata or gmi:MI_Metadata. repair mends the prefix, but converts no other root. "+onlyISO19139+" --modifier repair=ckan")
	ckanValidator = Define("ckan-validator", Warning, "CKAN's default validator refuses it",
		`Give the CKAN source the setting {"validator_profiles":["iso19139ngdc"]}`)
	ckanAnchor   = Define("ckan-anchor-identifier", Warning, "CKAN ignores an identifier that is a gmx:Anchor", repairForCKAN)
	dataGovParts = Define("datagov-incomplete", Warning, "data.gov needs more",
		"Other CKAN sites do without it. With your own values, harvest with --modifier default=date=2024-01-31 "+
			"--modifier 'default=contact=Data desk <data@example.org>' --modifier default=keyword=oceans")
)

func (j *judge) checkForCKAN() {
	if j.isISO19139() {
		j.checkPrefix()
		if refused := j.refusedByCKANValidator(); len(refused) > 0 {
			j.add(ckanValidator, "it has "+strings.Join(refused, ", "))
		}
	} else {
		j.add(ckanRoot, "<"+j.RootName+">")
	}
	j.checkAnchor(ckanAnchor)
	if missing := j.missingForDataGov(); len(missing) > 0 {
		j.add(dataGovParts, "no "+strings.Join(missing, ", no "))
	}
}

// checkPrefix is needed as CKAN looks for the text of the closing tag, not for its namespace.
func (j *judge) checkPrefix() {
	prefix := iso.UsualPrefix(j.Root.Space)
	if strings.HasPrefix(j.RootName, prefix+":") {
		return
	}
	j.inspect(func(root *etree.Element) (changed bool) {
		isFree := root.SelectAttrValue("xmlns:"+prefix, j.Root.Space) == j.Root.Space
		if changed = j.addIf(isFree, ckanRoot, "<"+j.RootName+">") && j.repair != nil; changed {
			root.Space = prefix
			root.CreateAttr("xmlns:"+prefix, j.Root.Space)
		}
		return changed
	})
}

func (j *judge) refusedByCKANValidator() (parts []string) {
	if j.Root == iso.RootGMI {
		parts = append(parts, "a gmi root")
	}
	if j.Uses(iso.GML) {
		parts = append(parts, "GML 3.2")
	}
	if j.Uses(iso.SRV) {
		parts = append(parts, "service metadata")
	}
	return parts
}

func (j *judge) missingForDataGov() (parts []string) {
	if j.CitationDate == "" {
		parts = append(parts, "citation date")
	}
	if !j.HasContact {
		parts = append(parts, "contact")
	}
	if j.Keyword == "" {
		parts = append(parts, "keyword")
	}
	return parts
}
