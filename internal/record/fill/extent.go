package fill

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/record/listing"
)

func (w *writer) fillBox(box *listing.Box) {
	if box == nil || slices.ContainsFunc(w.Boxes, func(b iso.Box) bool { return b != iso.Box{} }) {
		return
	}
	class := w.add(w.extentProperty("gex:geographicElement", "EX_GeographicBoundingBox"), "gex:EX_GeographicBoundingBox")
	if class == nil {
		return
	}
	side := func(name string, degrees float64) {
		w.add(class, name+"/gco:Decimal").SetText(strconv.FormatFloat(degrees, 'f', -1, 64))
	}
	side("gex:westBoundLongitude", box.West)
	side("gex:eastBoundLongitude", box.East)
	side("gex:southBoundLatitude", box.South)
	side("gex:northBoundLatitude", box.North)
}

// fillPeriod passes over a window that moves with the present, as its start is not known.
func (w *writer) fillPeriod(period *listing.Period) {
	if period == nil || period.Ongoing && period.Start.IsZero() ||
		slices.ContainsFunc(w.Periods, func(p iso.Period) bool { return p.Begin != "" || p.End != "" }) {
		return
	}
	for range iso.Texts(w.main, "timePosition") { // an instant, which is no period
		return
	}
	class := w.add(w.extentProperty("gex:temporalElement", "TimePeriod"), "gex:EX_TemporalExtent/gex:extent/gml:TimePeriod")
	if class == nil {
		return
	}
	iso.SetAttr(class, class.NamespaceURI(), "id", "listedPeriod")
	w.add(class, "gml:beginPosition").SetText(period.Start.Format(time.RFC3339))
	if end := w.add(class, "gml:endPosition"); period.Ongoing {
		end.CreateAttr("indeterminatePosition", "now")
	} else {
		end.SetText(period.End.Format(time.RFC3339))
	}
}

// extentProperty returns an empty property of the first extent. It removes those
// that hold a blank class of the kind to be written, as catalogs read only the first.
func (w *writer) extentProperty(name, blank string) *etree.Element {
	identification := w.identification()
	if identification == nil {
		return nil
	}
	property := "mri:extent"
	if w.mdb == "" && strings.HasSuffix(identification.Tag, "ServiceIdentification") {
		property = "srv:extent"
	}
	extent := w.enter(identification, property, "gex:EX_Extent")
	for _, old := range w.properties(extent, name) {
		if len(iso.Find(old, blank)) > 0 {
			iso.Remove(old)
		}
	}
	return w.spare(extent, name)
}
