package modifiers_test

import (
	"regexp"
	"testing"

	"github.com/harvest/harvest/internal/sample"
	"github.com/harvest/harvest/modifiers"
	"github.com/harvest/harvest/testdata/records"
)

var everyDefault = []string{
	"default=bbox=-71, 41,-69.5,43", "default=License=CC-BY-4.0 <https://example.org/?a=b>", "default=keyword=sea ice, waves",
	`default=contact="Lab, Bay" <data@example.org>`, "default=date=2024/1/31", "default=title={{.ID}}", "default=abstract=About {{.Title}}",
}

func TestDefaultSetsWhatIsMissing(t *testing.T) {
	mdb := string(sample.Entry{UUID: "a", Schema: sample.ISO19115_3}.Record(0))
	for _, property := range []string{"mdb:contact", "mri:pointOfContact", "mri:citation", "mri:abstract", "mri:descriptiveKeywords", "mri:resourceConstraints", "mri:extent"} {
		mdb = regexp.MustCompile(`(?s)<`+property+`>.*?</`+property+`>`).ReplaceAllString(mdb, "")
	}
	for _, text := range []string{records.Bare, mdb} {
		got := apply(t, text, everyDefault...)
		f := parsed(t, got).Fields
		if f.Title != "sea/a" || f.Abstract != "About sea/a" || f.CitationDate != "2024-01-31" || boxesOf(t, got) != "-71 41 -69.5 43" {
			t.Errorf("got %+v", f)
		}
		wantValues(t, got, "//*[local-name()='keyword']/*", "sea ice", "waves")
		wantValues(t, got, "//*[local-name()='useLimitation']/*", "CC-BY-4.0 <https://example.org/?a=b>")
		wantValues(t, got, "/*/*[local-name()='contact']//*[local-name()='CharacterString']", "Lab, Bay", "data@example.org")
		wantValues(t, got, "//*[local-name()='CI_RoleCode']", "pointOfContact", "pointOfContact")
	}
	t.Run("valid", func(t *testing.T) {
		requireAllValid(t, map[string]string{"bare.xml": apply(t, records.Bare, everyDefault...)})
	})
}

func TestDefaultOverwritesNothing(t *testing.T) {
	full := apply(t, soundBuoy, "default=license=CC0")
	if full == soundBuoy || apply(t, full, everyDefault...) != full {
		t.Error("only the licence should have been set, once")
	}
	if apply(t, records.Bare, "default=abstract={{.Title}}") != records.Bare {
		t.Error("an empty result changed the record")
	}
}

func TestConstraintsWithoutWordsAreNoLicence(t *testing.T) {
	classified := buoyWith("<gmd:language>", "<gmd:resourceConstraints><gmd:MD_SecurityConstraints/></gmd:resourceConstraints><gmd:language>")
	wantValues(t, apply(t, classified, "default=license=CC0"), "//gmd:useLimitation/*", "CC0")
}

func TestBadDefaults(t *testing.T) {
	for spec, want := range map[string]string{
		"default=colour=red":           "use title, abstract",
		"default=title":                "default=FIELD=VALUE",
		"default=title={{.Nothing}}":   "bad template",
		"default=date=03/04/2024":      "not a date",
		"default=bbox=0,10,360,20":     "between -180 and 180",
		"default=contact=Desk <desk>":  "not a contact",
		"default=contact=Desk <a@b.se": "not a contact",
	} {
		_, err := modifiers.Parse(spec, modifiers.Options{})
		wantError(t, spec, err, want)
	}
	_, err := try(t, records.Bare, "default=date={{.ID}}")
	wantError(t, "a template that gives no date", err, `"sea/a" is not a date`)
}
