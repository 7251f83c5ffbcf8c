package publish_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/harvest/harvest/internal/record/iso"
	"github.com/harvest/harvest/internal/sample"
)

func TestABoxAcrossTheAntimeridianIsWidenedOnlyForPycsw(t *testing.T) {
	for _, isPycsw := range []bool{true, false} {
		t.Run(fmt.Sprint(isPycsw), func(t *testing.T) {
			f := pycsw(t, sample.PycswOptions{})
			f.add("elsewhere")
			f.publish(counts{Inserted: 1})
			f.wantRequests("GetCapabilities", 0)

			f.write("fiji.xml", sample.Entry{UUID: "fiji", Box: sample.Box{West: 176, South: -20, East: -178, North: -15}})
			var sent []byte
			f.on("csw:", func(w http.ResponseWriter, r *http.Request) {
				sent, _ = io.ReadAll(r.Body)
				if r.Body = io.NopCloser(bytes.NewReader(sent)); isPycsw || !bytes.Contains(sent, []byte("GetCapabilities")) {
					f.ServeHTTP(w, r)
				}
			})
			f.publish(counts{Inserted: 1, Unchanged: 1})
			_, element, _ := bytes.Cut(sent, []byte("<csw:Insert>"))
			element, _, _ = bytes.Cut(element, []byte("</csw:Insert>"))
			record, err := iso.Parse(element, 0)
			f.must(err)
			if boxes := record.Boxes; (boxes[0].West == "-180") != isPycsw || boxes[len(boxes)-1].West[:3] != "176" {
				t.Errorf("with pycsw %t, the boxes sent are %v", isPycsw, boxes)
			}
		})
	}
}
