package datepath_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/harvest/harvest/internal/source/datepath"
)

var templates = map[string]string{
	"sst/2020/01/sst_20200131.nc":                      "sst/YYYY/MM/sst_YYYYMMDD.nc",
	"sst/2020/1/5/sst.nc":                              "sst/YYYY/MM/DD/sst.nc",
	"sst/2020/Jan/sst_2020-01-31.nc":                   "sst/YYYY/MM/sst_YYYY-MM-DD.nc",
	"sst/2020/sst_0131.nc":                             "sst/YYYY/sst_MMDD.nc",
	"sst/2020/01/sst_31.nc":                            "sst/YYYY/MM/sst_DD.nc",
	"v2.1/198109/oisst-avhrr-v02r01.19810901.nc":       "v2.1/YYYYMM/oisst-avhrr-v02r01.YYYYMMDD.nc",
	"air.sig995.1948.nc":                               "air.sig995.YYYY.nc",
	"2002/185/A2002185.L3m_DAY_CHL_4km.nc":             "YYYY/DDD/AYYYYDDD.L3m_DAY_CHL_4km.nc",
	"A20021852002192.L3m_8D_CHL_4km.nc":                "AYYYYDDDYYYYDDD.L3m_8D_CHL_4km.nc",
	"20020601090000-JPL-L4_GHRSST-fv04.1.nc":           "YYYYMMDDhhmmss-JPL-L4_GHRSST-fv04.1.nc",
	"GFS_Global_0p25deg_20240101_0600.grib2":           "GFS_Global_0p25deg_YYYYMMDD_hhmm.grib2",
	"gfs.20240101/06/gfs.t06z.pgrb2.0p25.f003":         "gfs.YYYYMMDD/hh/gfs.thhz.pgrb2.0p25.f003",
	"wrfout_d01_2020-01-31_06:00:00":                   "wrfout_d01_YYYY-MM-DD_hh:mm:ss",
	"ru29_20200131T060000Z.nc":                         "ru29_YYYYMMDDThhmmssZ.nc",
	"ORCA025_y2020m01d31.nc":                           "ORCA025_yYYYYmMMdDD.nc",
	"Y2020/M01/D31/x.nc4":                              "YYYYY/MMM/DDD/x.nc4",
	"OR_ABI-L2_G16_s20230101200204_e20230101209512.nc": "OR_ABI-L2_G16_sYYYYDDDhhmmsss_eYYYYDDDhhmmsss.nc",
	"gn/v20190308/tas_r1i1p1f1_000101-010012.nc":       "gn/v20190308/tas_r1i1p1f1_YYYYMM-YYYYMM.nc",
	"model_20200230.nc":                                "model_YYYYMMDD.nc",
	"stdmet/41001/41001h2019.nc":                       "stdmet/41001/41001hYYYY.nc",
	"stations/2019/41001.nc":                           "stations/YYYY/41001.nc",
	"station_20200131.nc":                              "station_YYYYMMDD.nc",
	"temp_20200131_10m.nc":                             "temp_YYYYMMDD_10m.nc",
	"2019/101.nc":                                      "YYYY/101.nc",
	"2019/site_12.nc":                                  "YYYY/site_12.nc",
}

var undated = []string{
	"44013.nc", "coops/8454000.nc", "usgs/01646500.nc", "argo/1901234/1901234_prof.nc", "station_2001.nc", "Stn199012.nc",
	"stations/2001.nc", "station/2001/obs.nc", "buoy-2010.nc", "temp_2000m.nc", "grid_2048x1024.nc", "sst_20201301.nc", "obs_0000123.nc", "",
}

func TestTemplates(t *testing.T) {
	for path, want := range templates {
		if got := datepath.Parse(path); got.Template != want || got.When == "" {
			t.Errorf("%s gives %+v, want %s", path, got, want)
		}
	}
	for _, path := range undated {
		if got := datepath.Parse(path); got != (datepath.Path{Template: path}) {
			t.Errorf("%s gives %+v, want no date", path, got)
		}
	}
}

func TestSiblingsTellStationsFromYears(t *testing.T) {
	for paths, want := range map[string]string{
		"tide_2001.nc tide_2002.nc tide_3001.nc tide_4001.nc": "tide_2001.nc",
		"199012-2019.nc 725090-2019.nc 744860-2020.nc":        "199012-YYYY.nc",
		"41001h2019.nc 41001h2020.nc 41001h9999.nc":           "41001hYYYY.nc",
	} {
		var siblings datepath.Siblings
		for path := range strings.FieldsSeq(paths) {
			siblings.Add(path)
		}
		if got := siblings.Parse(strings.Fields(paths)[0]).Template; got != want {
			t.Errorf("the first of %s gives %s, want %s", paths, got, want)
		}
	}
}

func TestOneLayoutGivesOneTemplateInTheOrderOfTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	moment := func() time.Time { return time.Unix(random.Int64N(100*365*86400), 0).UTC() }
	for _, layout := range []string{
		"2006/01/x_20060102.nc", "2006/1/2/x.nc", "2006/Jan/x_02.nc", "2006/002/x2006002.nc", "2006/200601/20060102150405-x.nc",
		"x_2006-01-02T15:04.nc", "20060102/x_20060102_1504.nc", "2006/2006_01_02_15.nc", "2006/x.0102.nc", "20060102/2006-01-02.nc",
	} {
		for range 2000 {
			a, b := moment(), moment()
			x, y := datepath.Parse(a.Format(layout)), datepath.Parse(b.Format(layout))
			if x.Template != y.Template || x.When != y.When && (x.When < y.When) != a.Before(b) {
				t.Fatalf("%s gives %+v and %s gives %+v", a.Format(layout), x, b.Format(layout), y)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for path := range templates {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		var siblings datepath.Siblings
		siblings.Add(path)
		got := siblings.Parse(path)
		if (got.When == "") != (got.Template == path) || strings.Count(got.Template, "/") != strings.Count(path, "/") {
			t.Errorf("%q gives %+v", path, got)
		}
	})
}
