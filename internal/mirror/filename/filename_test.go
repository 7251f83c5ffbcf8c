package filename

import (
	"io/fs"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

func TestSafe(t *testing.T) {
	for name, want := range map[string]string{
		"a.nc": "a.nc.xml", "a.XML": "a.xml", "urn:x:1?": "urn_x_1_.xml", `a\b`: "a_b.xml", "e\u0301": "é.xml", "a\xFF\n": "a__.xml",
		"/a//b": "a/b.xml", "../../a": "a.xml", ".harvest/_a. ": "harvest/a.xml", "a.xml/index.html/b": "a.xml_/index.html_/b.xml",
		"con": "con_.xml", "Lpt1.nc/nul .a": "Lpt1_.nc/nul _.a.xml", "console": "console.xml",
		"": "", ".xml": "", "a/": "", "._.": "", strings.Repeat("a/", 16) + "a": "",
	} {
		if got, err := Safe(name); got != want || (err != nil) != (want == "") {
			t.Errorf("Safe(%q) = %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestLongNamesStayDistinct(t *testing.T) {
	a, _ := Safe(strings.Repeat("é", 300) + "a")
	b, _ := Safe(strings.Repeat("é", 300) + "b")
	if Key(a) == Key(b) {
		t.Errorf("both are %s", a)
	}
}

func TestSuffixed(t *testing.T) {
	for name, want := range map[string]string{"d/a.nc.xml": "d/a.nc-1f.xml", "a.iso.xml": "a-1f.iso.xml"} {
		if got := Suffixed(name, "1f"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

var unsafePart = regexp.MustCompile(`(?i)^[._ ]|[. ]$|[\x00-\x1F\x7F\\:*?"<>|]|^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// FuzzSafe's seeds are random joins of pieces that some system objects to.
func FuzzSafe(f *testing.F) {
	pieces := []string{
		"/", "/", ".", "..", "_", " ", `\`, ":", "\x00", "\xFF", "\u0301", "\u00A0", "\u202E", "a", "ß", "한", "CON", "nul", "com", "1", "²",
		".xml", ".XML", ".iso", strings.Repeat("é", 99), strings.Repeat(" ", 190),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var name strings.Builder
		for range 1 + random.IntN(7) {
			name.WriteString(pieces[random.IntN(len(pieces))])
		}
		f.Add(name.String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		safe, err := Safe(text)
		if err != nil {
			return
		}
		if flat, _ := Safe(Flat(text)); strings.Contains(flat, "/") {
			t.Errorf("Flat left a folder in %q", flat)
		}
		for _, name := range []string{safe, Suffixed(safe, "0123456789abcdef")} {
			if !fs.ValidPath(name) {
				t.Errorf("%q does not stay inside the folder", name)
			}
			parts := strings.Split(name, "/")
			for i, part := range parts {
				if len(part) > 255 || unsafePart.MatchString(part) || strings.HasSuffix(part, ".xml") != (i == len(parts)-1) {
					t.Errorf("%q has the unsafe part %q", name, part)
				}
			}
		}
	})
}

func TestKeyEquatesWhatFileSystemsDo(t *testing.T) {
	same := func(a, b string) {
		if Key(a) != Key(b) {
			t.Errorf("%+q and %+q have different keys", a, b)
		}
	}
	same("Straße.xml", "STRASSE.xml")
	same("ﬁle.xml", "FILE.xml")
	for r := range rune(0x20000) {
		// Windows compares in upper case; macOS folds case and decomposes.
		for _, variant := range []string{string(unicode.ToUpper(r)), string(unicode.SimpleFold(r)), norm.NFD.String(string(r))} {
			if variant != string(r) {
				same(string(r), variant)
			}
		}
	}
	if Key("é.xml") == Key("e.xml") {
		t.Error("an accent makes no difference")
	}
}
