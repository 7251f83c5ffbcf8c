package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/beevik/etree"

	"github.com/harvest/harvest/internal/record/dates"
	"github.com/harvest/harvest/internal/record/iso"
)

var (
	periodBackwards  = Define("period-backwards", Error, "time range runs backwards", useRepair)
	periodUnreadable = defineOnRequest("period-unreadable", Warning, "unreadable time range",
		"Each end needs an ISO 8601 date. To mark as unknown the ends that repair alone leaves, harvest with")
)

// position is one end of a period: a date, or else GML's word for why it has none.
type position struct{ text, indeterminate string }

func (j *judge) checkPeriods() {
	var mended map[[2]string][2]position
	for _, period := range j.Periods {
		begin, end := j.checkPosition("begin", period.Begin), j.checkPosition("end", period.End)
		if runsBackwards(begin.text, end.text) {
			j.addRepairable(periodBackwards, "from "+period.Begin+" to "+period.End)
			begin, end = end, begin
		}
		if begin.text != period.Begin || end.text != period.End {
			if mended == nil {
				mended = map[[2]string][2]position{}
			}
			mended[[2]string{period.Begin, period.End}] = [2]position{begin, end}
		}
	}
	if mended == nil {
		return
	}
	j.edit(func(main *etree.Element) {
		for _, period := range iso.Select(main, periodPath) {
			begin, end := positionsOf(period)
			if ends, ok := mended[[2]string{firstText(begin), firstText(end)}]; ok {
				ends[0].writeTo(begin)
				ends[1].writeTo(end)
			}
		}
	})
}

// beyondCalendar matches the years before 1 and after 9999 that XML Schema
// allows and that records of past climates use.
var beyondCalendar = regexp.MustCompile(`^(-\d{4,}|\d{5,7})(-|$)`)

// openEnds has the words that stand for a date, with GML's word for each.
var openEnds = map[string]string{
	"now": "now", "present": "now", "current": "now", "ongoing": "now", "today": "now",
	"unknown": "unknown", "n/a": "unknown", "none": "unknown", "null": "unknown", "nan": "unknown",
}

// checkPosition returns one end of a period as repair leaves it.
func (j *judge) checkPosition(name, text string) position {
	legal, readable := legalDate(text)
	if text == "" || readable && legal == text || !readable && beyondCalendar.MatchString(text) {
		return position{text: text}
	}
	detail := fmt.Sprintf("the %s is %.60q", name, text)
	switch word := openEnds[strings.ToLower(text)]; {
	case readable:
		j.addRepairable(dateSpelling, detail)
		return position{text: legal}
	case word != "":
		j.addRepairable(periodUnreadable, detail)
		return position{indeterminate: word}
	case j.addIf(false, periodUnreadable, detail):
		return position{indeterminate: "unknown"}
	}
	return position{text: text}
}

// periodPath leads from the metadata element to each gml:TimePeriod or gml:TimeInstant.
const periodPath = "identificationInfo/*/extent/*/temporalElement/*/extent/*"

// positionsOf returns the elements that hold the ends of a period. Either may be nil.
func positionsOf(period *etree.Element) (begin, end *etree.Element) {
	instant := iso.First(period, "timePosition")
	return cmp.Or(iso.First(period, "beginPosition"), iso.First(period, "begin/*/timePosition"), instant),
		cmp.Or(iso.First(period, "endPosition"), iso.First(period, "end/*/timePosition"), instant)
}

func (p position) writeTo(e *etree.Element) {
	if firstText(e) == p.text {
		return
	}
	iso.SetText(e, p.text)
	if p.indeterminate != "" {
		e.CreateAttr("indeterminatePosition", p.indeterminate)
	}
}

func runsBackwards(begin, end string) bool {
	if begin == "" || end == "" {
		return false
	}
	from, beginErr := dates.Parse(begin)
	to, endErr := dates.Parse(end)
	if beginErr != nil || endErr != nil {
		return false
	}
	if hasTimeOfDay(begin) && hasTimeOfDay(end) {
		return to.Before(from)
	}
	// A year, month or day covers every moment in it.
	first, last := calendarDigits(begin), calendarDigits(end)
	shared := min(len(first), len(last))
	return last[:shared] < first[:shared]
}

// calendarDigits returns the date of a legal position in its own time zone, as
// YYYY, YYYYMM or YYYYMMDD.
func calendarDigits(position string) string {
	return strings.ReplaceAll(position[:min(len(position), len(time.DateOnly))], "-", "")
}
