//go:build unix

package check

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/harvest/harvest/internal/record/rules"
)

// What the page shows, as expressions.
const (
	listed  = `$$("#rows .path").map(e => e.textContent).join(" ")`
	ranges  = `$$(".range").map(e => e.textContent)`
	chips   = `$$(".chip").map(e => e.textContent)`
	caption = `$("#caption").textContent`
	focused = `document.activeElement.id || document.activeElement.querySelector(".path").textContent`
)

func pageOf(t *testing.T, report *Report) (url string) {
	var page strings.Builder
	must(t, report.WriteHTML(&page))
	path := filepath.Join(t.TempDir(), "report.html")
	must(t, os.WriteFile(path, []byte(page.String()), 0o644))
	return "file://" + path
}

// onMap returns the point of the window at which the whole globe's map has a place.
func (b *browser) onMap(longitude, latitude float64) string {
	return b.eval(fmt.Sprintf(`(({x, y, width, height}) => {
		const scale = Math.min(0.92 * width / 360, 0.88 * height / 180);
		return [x + width / 2 + %g * scale, y + height / 2 - %g * scale];
	})($("#map").getBoundingClientRect())`, longitude, latitude))
}

// pixel is an expression for the red, green, blue and alpha of a canvas at a point of the window.
func pixel(canvas, at string) string {
	return fmt.Sprintf(`((canvas, x, y, frame = canvas.getBoundingClientRect()) =>
		canvas.getContext("2d").getImageData(x - frame.x, y - frame.y, 1, 1).data)($(%q), %s)`, canvas, at)
}

func TestPageInABrowser(t *testing.T) {
	b := newBrowser(t)
	placed := func(id, west, south, east, north string, oldNew ...string) string {
		return strings.NewReplacer(append(oldNew, "buoy-1", id)...).Replace(recordWith(box(west, south, east, north), ""))
	}
	report := checked(t, contents{
		"europe.xml":      placed("e", "-10", "35", "30", "60", "Wave heights", "Gewässer der Großstädte"),
		"east.xml":        placed("n", "4", "40", "30", "60"),
		"station.xml":     placed("s", "-70", "20", "-70", "20", "Hourly readings.", ""),
		"pacific.xml":     placed("p", "140", "-20", "-120", "20", "Wave heights", "&lt;img src=x&gt;"),
		"upside-down.xml": placed("u", "-90", "30", "-50", "10", "Wave heights", ""),
	}.write(t), Options{})
	report.Files[0].Source, report.Files[0].URL = "coast", "javascript:alert(1)"
	report.Files[1].Source, report.Files[1].URL = "rivers", "https://example.test/"+strings.Repeat("long", 40)
	const everything = "upside-down.xml station.xml east.xml europe.xml pacific.xml"
	run := func(name string, report *Report, width int, test func()) {
		t.Run(name, func(t *testing.T) {
			b.t = t
			b.open(pageOf(t, report), width)
			test()
		})
	}

	run("content", report, 1280, func() {
		b.expect(`$("h1").textContent`, "1 of 5 records will be refused or misplaced")
		b.expect(listed, everything)
		b.expect(`$$("img").length + " " + $$("#rows a").map(a => a.host)`, "0 example.test")
	})

	run("filters and Back", report, 1280, func() {
		const controls = `[$("#search").value, $("#show").value, $$("[aria-pressed=true]").length]`
		b.click("[data-rule=abstract-missing] button")
		b.expect(listed, "station.xml")
		b.expect(chips, "no abstract")
		b.click(".chip")
		b.click("#search")
		b.write("GROSSSTADTE gewasser")
		b.expect(listed, "europe.xml")
		b.press("Tab", "ArrowDown")
		b.expect(ranges, "No record matches,No record matches")

		b.eval("history.back()")
		b.expect(listed, "europe.xml")
		b.expect(controls, "GROSSSTADTE gewasser,,0")
		b.call("Page.navigate", `{"url": "about:blank"}`)
		b.expect(`location.href`, "about:blank")
		b.eval("history.back()")
		b.expect(listed, "europe.xml")
		b.expect(controls, "GROSSSTADTE gewasser,,0")
		b.eval("history.go(-2)")
		b.expect(listed, "station.xml")
		b.expect(controls, ",,1")

		b.click("#clear")
		b.expect(listed, everything)
		b.eval(`$("#show").focus()`)
		b.press("ArrowDown", "ArrowDown")
		b.expect(chips+`+":"+`+listed, "errors that repair leaves:") // it mends upside-down.xml
		b.click("#clear")
		b.eval(`$("#source").focus()`)
		b.press("ArrowDown")
		b.expect(listed, "east.xml")
	})

	run("map", report, 1280, func() {
		paris, pacific := b.onMap(2.3, 48.9), b.onMap(-150, 0)
		isPinned := func(at string) string { return pixel("#marks", at) + "[3] > 0" }
		b.clickAt(paris)
		b.expect(listed, "europe.xml") // east.xml starts three pixels away
		b.expect(isPinned(paris), "true")
		b.clickAt(pacific)
		b.expect(listed, "pacific.xml")
		b.expect("["+isPinned(paris)+","+isPinned(pacific)+"]", "false,true")
		b.clickAt(b.onMap(-71, 21))
		b.expect(listed, "upside-down.xml station.xml")
		b.point(b.onMap(-70, 20))
		b.expect(caption+`.split(" · ")[1]`, "upside-down.xml and 1 more")
	})

	run("keyboard", report, 1280, func() {
		b.press("Tab", "Enter")
		b.expect(listed, "upside-down.xml")
		b.press("Enter")
		for range report.Kinds {
			b.press("Tab")
		}
		b.press("Tab")
		b.expect(focused, "map")
		for i := 0; i < 30 && !strings.Contains(b.eval(caption), "europe.xml"); i++ {
			b.press("ArrowUp")
		}
		b.press("Enter")
		b.expect(listed, "europe.xml")
		b.press("Escape")
		b.expect(listed, everything)
		b.press("Tab", "Tab", "Tab", "Tab", "ArrowDown")
		b.expect(focused, "station.xml")
	})

	run("phone", report, 390, func() {
		b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
		b.click("[data-rule=title-missing] button")
		b.expect(`$$("#advice, #rows .path").map(e => e.getBoundingClientRect()).map(r => r.height > 0 && r.bottom < innerHeight)`, "true,true")
	})

	crowd := make([]File, 20_000)
	for i := range crowd {
		west, south := float64(i%200)*1.7-180, float64(i/200)*1.6-90
		crowd[i] = File{Path: fmt.Sprintf("%05d.xml", i), Boxes: []rules.Box{{West: west, South: south, East: west + 20, North: south + 20}}}
	}
	run("20,000 boxes", newReport("iso", crowd, Options{}), 1280, func() {
		sea, land := pixel("#boxes", b.onMap(-140, 7)), pixel("#boxes", b.onMap(20, 20))
		b.expect(sea+"[2] - "+land+"[2] > 15", "true")

		b.click("#search")
		b.write("00")
		b.expect(chips, "“00”")
		b.click(`#table [data-step="1"]`)
		b.expect(`$("#table .pager p").textContent.replace(/of \S+/, "of N")`, "51–100 of N · “00”")
		b.expect(`Math.round($("#records").getBoundingClientRect().top)`, "0")
		b.click(`[data-step="-1"]`)
		b.expect(`$(".path").textContent`, "00000.xml")
	})
}
