package dap

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/cf"
	"github.com/harvest/harvest/internal/sample"
)

var (
	firstDay = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	pacific  = cf.Box{West: 170, East: -170, South: -5, North: 5, Source: cf.FromCoordinates}
)

func pacificGrid(attributes ...cf.Attribute) *sample.DAPDataset {
	return sample.DAPGrid(attributes, pacific, firstDay, 3)
}

func serve(dialect sample.Dialect, d *sample.DAPDataset) http.Handler {
	return sample.DAP{Dialect: dialect, Dataset: func(string) *sample.DAPDataset { return d }}
}

// describe reads from handler by the protocols listed, "2", "4" or both. It also
// returns the suffixes requested.
func describe(t *testing.T, handler http.Handler, listed string) (*Description, string, error) {
	t.Helper()
	var mu sync.Mutex
	var requests string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		requests += strings.TrimPrefix(r.URL.Path, "/a.nc")
		mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	client, err := fetch.New(fetch.Config{Settings: fetch.Settings{Retries: 2, RetryWait: time.Microsecond, AllowPrivate: true}})
	if err != nil {
		t.Fatal(err)
	}
	var at Address
	if strings.Contains(listed, "2") {
		at.DAP2 = server.URL + "/a.nc"
	}
	if strings.Contains(listed, "4") {
		at.DAP4 = server.URL + "/a.nc"
	}
	d, err := (&Client{HTTP: client, MaxReplySize: 4 << 20, SizeFlag: "--max-record-size"}).Describe(t.Context(), at)
	client.Close()
	server.Close()
	return d, requests, err
}

func TestChoiceOfProtocol(t *testing.T) {
	withInt64, withEmpty, withScalar := pacificGrid(), pacificGrid(), pacificGrid()
	withInt64.Variables[0].Type = cf.Int64
	withEmpty.Variables = append(withEmpty.Variables, sample.DAPAxis("history", "1", 0, 0, 0))
	height := sample.DAPAxis("depth", "m", 2, 2, 1)
	height.Dimensions = nil
	withScalar.Variables = append(withScalar.Variables, height)
	for name, c := range map[string]struct {
		handler          http.Handler
		listed, requests string
	}{
		"TDS":             {serve(sample.DialectTDS, withScalar), "24", ".dds.das.dods"},
		"Hyrax":           {serve(sample.DialectHyrax, withScalar), "2", ".dds.das.dods"},
		"pydap":           {serve(sample.DialectPydap, withScalar), "2", ".dds.das.dods"},
		"TDS by DAP4":     {serve(sample.DialectTDS, withScalar), "4", ".dmr.xml.dap"},
		"Hyrax by DAP4":   {serve(sample.DialectHyrax, withScalar), "4", ".dmr.xml.dap"},
		"Int64 refused":   {serve(sample.DialectTDS, withInt64), "24", ".dds.dmr.xml.dap"},
		"Int64 hidden":    {serve(sample.DialectHyrax, withInt64), "24", ".dds.dmr.xml.dap"},
		"empty dimension": {serve(sample.DialectTDS, withEmpty), "24", ".dds.das.dmr.xml.dap"},
		"Hyrax refuses": {replacing(".dds", serve(sample.DialectHyrax, withInt64), 400, `Error { message = "types that cannot be represented in DAP2."; }`),
			"2", ".dds.dmr.xml.dap"},
	} {
		d, requests, err := describe(t, c.handler, c.listed)
		if err != nil || requests != c.requests || *d.Extent.Box != pacific || d.Extent.Period.End != firstDay.AddDate(0, 0, 2) {
			t.Errorf("%s: got %+v, %v from %s", name, d, err, requests)
		}
	}
}

func TestVariablesWithAnEmptyDimensionAreKept(t *testing.T) {
	d := pacificGrid()
	d.Variables = append(d.Variables, sample.DAPAxis("history", "1", 0, 0, 0))
	got, _, err := describe(t, serve(sample.DialectTDS, d), "24")
	if err != nil || len(got.Dataset.Variables) != len(d.Variables) || got.Protocol != "DAP4" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWhatAServerCanNeverGive(t *testing.T) {
	d := pacificGrid(cf.Text("time_coverage_start", "2019-01-01"), cf.Text("time_coverage_end", "2019-01-02"))
	d.Variables = append(d.Variables, sample.DAPAxis("history", "1", 0, 0, 0))
	got, requests, err := describe(t, serve(sample.DialectTDS, d), "2")
	if err != nil || requests != ".dds.das.dods" || got.Unread == "" || got.Extent.Box != nil || got.Extent.Period.Source != cf.FromAttributes {
		t.Errorf("empty dimension: got %+v, %v from %s", got, err, requests)
	}
	d.Variables[0].Type = cf.Int64
	if _, requests, err = describe(t, serve(sample.DialectTDS, d), "2"); !errors.Is(err, ErrUnsupported) || requests != ".dds" {
		t.Errorf("Int64: got %v from %s", err, requests)
	}
	_, requests, err = describe(t, serve(sample.DialectPydap, pacificGrid(cf.Text("title", "Québec"))), "2")
	if !errors.Is(err, ErrUnsupported) || requests != ".dds.das.das" {
		t.Errorf("pydap: got %v from %s", err, requests)
	}
}

// replacing answers requests with that suffix itself.
func replacing(suffix string, next http.Handler, status int, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, suffix) {
			next.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func TestFailuresAreErrors(t *testing.T) {
	const oneTime = "Dataset {\n Float64 time[time = 1];\n} a;\nData:\n\x00\x00\x00\x01\x00\x00\x00\x01"
	good := serve(sample.DialectTDS, pacificGrid())
	for _, c := range []struct {
		suffix, listed string
		status         int
		body, want     string
	}{
		{".dods", "24", 500, "", "reading .dods: HTTP 500"},
		{".dds", "24", 500, "Error {\n code = 500;\n message = \"disk \\\"a\\\" is gone\";\n};", `the server says "disk \"a\" is gone"`},
		{".das", "2", 200, "Error {\n code = 0;\n message = \"GrADS is busy\";\n};", `the server says "GrADS is busy"`},
		{".das", "2", 200, "<html><title>Sign in</title></html>", `an HTML page saying "Sign in" instead of a DAS`},
		{".das", "2", 200, "Attributes {\n a {\n", "cut off"},
		{".das", "2", 200, "Attributes {" + strings.Repeat("a {\n", 100_000), "nested more than 64 deep"},
		{".dds", "2", 200, "Dataset {" + strings.Repeat("Grid {\n", 100_000), "nested more than 64 deep"},
		{".dds", "2", 200, "Dataset {" + strings.Repeat("Byte a;", 200_000), "more than 100000 variables"},
		{".dds", "2", 200, "Dataset { Structure { Byte a; } " + strings.Repeat("s", 2000) + "; } a;", "longer than 1024"},
		{".dmr.xml", "4", 200, `<Dataset><Group name="` + strings.Repeat("g", 2000) + `"/></Dataset>`, "longer than 1024"},
		{".dds", "2", 200, strings.Repeat(" ", 5<<20), "raise --max-record-size"},
		{".dods", "2", 200, oneTime + "Error {\n message = \"read failed\";\n};", `the server says "read failed"`},
		{".dods", "2", 200, oneTime + "12345678", `sent 1 values of "time" instead of 3`},
		{".dods", "2", 200, "Dataset {\n} a;\nData:\n", `left "time" out`},
		{".dmr.xml", "4", 200, strings.Repeat("<Dataset>", 100_000), "64"},
		{".dmr.xml", "4", 404, "<Error><Message>no &lt;file&gt;</Message></Error>", `404 Not Found: the server says "no <file>"`},
		{".dap", "4", 200, "\x02\x00\x00\x24<Error><Message>no</Message></Error>", `the server says "no"`},
	} {
		d, _, err := describe(t, replacing(c.suffix, good, c.status, c.body), c.listed)
		if d != nil || err == nil || errors.Is(err, ErrUnsupported) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %.40q: got %v, want %q", c.suffix, c.body, err, c.want)
		}
	}
}

func TestOneLostConnectionToPydapIsRetried(t *testing.T) {
	var once sync.Once
	good := serve(sample.DialectPydap, pacificGrid())
	d, requests, err := describe(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		good.ServeHTTP(reply, r)
		w.Header()["Xdods-Server"], w.Header()["Content-Length"] = reply.Header()["Xdods-Server"], reply.Header()["Content-Length"]
		if path.Ext(r.URL.Path) == ".dods" {
			once.Do(func() { reply.Body.Truncate(200) })
		}
		w.Write(reply.Body.Bytes())
	}), "2")
	if err != nil || d.Unread != "" || requests != ".dds.das.dods.dods" {
		t.Errorf("got %+v, %v from %s", d, err, requests)
	}
}

func TestUInt16KeepsItsHighBit(t *testing.T) {
	file := &sample.DAPDataset{Variables: []sample.DAPVariable{sample.DAPAxis("time", "days since 1900-01-01", 40000, 40000, 1)}}
	file.Variables[0].Type = cf.Uint16
	if d, _, err := describe(t, serve(sample.DialectTDS, file), "2"); err != nil || d.Extent.Period.Start.Year() != 2009 {
		t.Errorf("got %+v, %v", d, err)
	}
}

// swath has 2-D coordinates with an extreme in each corner.
func swath(rows, columns int) *sample.DAPDataset {
	coordinate := func(name, units string, value func(y, x float64) float64) sample.DAPVariable {
		return sample.DAPVariable{
			Variable: cf.Variable{Name: name, Type: cf.Float32, Dimensions: []cf.Dimension{{Name: "y", Size: rows}, {Name: "x", Size: columns}}, Attributes: cf.Attributes{cf.Text("units", units)}},
			Value: func(i int) float64 {
				return value(float64(i/columns)/float64(rows-1), float64(i%columns)/float64(columns-1))
			},
		}
	}
	return &sample.DAPDataset{Variables: []sample.DAPVariable{
		coordinate("lat", "degrees_north", func(y, x float64) float64 { return 10 + 20*y - 5*x }),
		coordinate("lon", "degrees_east", func(y, x float64) float64 { return 100 + 30*x + 5*y }),
		sample.DAPAxis("y", "1", 1, 2, rows), sample.DAPAxis("x", "1", 1, 2, columns),
	}}
}

func TestLargeCoordinates(t *testing.T) {
	for _, c := range []struct {
		rows, columns, requests int
		listed                  string
		source                  cf.Source
	}{
		{300, 360, 3, "2", cf.FromCoordinates},
		{2001, 3001, 3, "2", cf.FromSample},
		{2004, 3002, 6, "2", cf.FromSample},    // no stride ends on the last row or column
		{150, 200, 6, "4", cf.FromCoordinates}, // garbled, so read again in chunks
		{2004, 3002, 24, "4", cf.FromSample},
	} {
		d, requests, err := describe(t, serve(sample.DialectTDS, swath(c.rows, c.columns)), c.listed)
		want := cf.Box{West: 100, East: 135, South: 5, North: 30, Source: c.source}
		if err != nil || *d.Extent.Box != want || strings.Count(requests, ".d") > c.requests {
			t.Errorf("%v: got %+v, %v from %s", c, d.Extent.Box, err, requests)
		}
	}
}

// TestRoundTrip sends random names, text and types through each dialect.
func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	text := func(alphabet string) string {
		letters, text := []rune(alphabet), "a"
		for range random.IntN(12) {
			text += string(letters[random.IntN(len(letters))])
		}
		return text + "z"
	}
	kinds := []cf.Type{cf.Int8, cf.Uint8, cf.Int16, cf.Uint16, cf.Int32, cf.Uint32, cf.Float32, cf.Float64}
	for i := range 200 {
		dialect, listed := sample.Dialect(i%5/2), []string{"2", "4"}[i%5%2]
		alphabet := "ab \"\\\n;{}#,<&'017é"
		if dialect == sample.DialectPydap {
			alphabet = strings.TrimSuffix(alphabet, "é")
		}
		title, size := cf.Text("title", text(alphabet)), 1+random.IntN(7)
		lat := sample.DAPAxis("y"+text("b.-+ &%é"), "degrees_north", 3, float64(2+size), size)
		lon := sample.DAPAxis("x"+text("b.-+ &%é"), "degrees_east", 10, 20, 2)
		lat.Type, lon.Type = kinds[random.IntN(len(kinds))], kinds[random.IntN(len(kinds))]
		want := cf.Box{West: 10, East: 20, South: 3, North: float64(2 + size), Source: cf.FromCoordinates}
		if value := lat.Value; !strings.HasPrefix(string(lat.Type), "u") {
			lat.Value = func(i int) float64 { return -math.Round(value(i)) }
			want.South, want.North = -want.North, -want.South
		}
		file := &sample.DAPDataset{Attributes: cf.Attributes{title, cf.Number("n", 1.5, -2)}, Variables: []sample.DAPVariable{lat, lon}}
		d, _, err := describe(t, serve(dialect, file), listed)
		if err != nil {
			t.Fatalf("dialect %d, DAP%s, %q, %q: %v", dialect, listed, title, lat.Name, err)
		}
		if got := d.Dataset.Attributes; got.Text("title") != title.String() || !slices.Equal(got.Numbers("n"), []float64{1.5, -2}) {
			t.Errorf("dialect %d, DAP%s: got %q, want %q", dialect, listed, got.Text("title"), title)
		}
		if diff := cmp.Diff(&want, d.Extent.Box); diff != "" || d.Dataset.Variables[0].Name != lat.Name {
			t.Errorf("dialect %d, DAP%s, %s %q: %s", dialect, listed, lat.Type, lat.Name, diff)
		}
	}
}
