package check

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestHTML(t *testing.T) {
	const markup = `</script><!--<img src=x>`
	report := checked(t, contents{"a.xml": record("Wave heights", html.EscapeString(markup), "buoy-1", "")}.write(t), Options{})
	report.Folder = markup
	var out strings.Builder
	must(t, report.WriteHTML(&out))
	find := func(pattern string) string {
		match := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(out.String())
		if match == nil {
			t.Fatalf("the page lacks %s", pattern)
		}
		return match[1]
	}

	if strings.Contains(out.String(), "<img") {
		t.Error("text became markup")
	}
	if remedy := find(`class="remedy">(.*?)<`); remedy != report.Kinds[0].Remedy {
		t.Errorf("the remedy is %q", remedy)
	}
	var files []File
	must(t, json.Unmarshal([]byte(find(`id="files">(.*?)</script>`)), &files))
	if diff := cmp.Diff(report.Files, files, cmpopts.IgnoreUnexported(File{}, Problem{})); diff != "" {
		t.Error(diff)
	}
	policy := html.UnescapeString(find(`Content-Security-Policy" content="(default-src &#39;none&#39;;.*?)"`))
	for directive, pattern := range map[string]string{"style-src": `<style>(.*?)</style>`, "script-src": `"module">(.*?)</script>`} {
		sum := sha256.Sum256([]byte(find(pattern)))
		if want := directive + " 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"; !strings.Contains(policy, want) {
			t.Errorf("the policy %q lacks %q", policy, want)
		}
	}
}
