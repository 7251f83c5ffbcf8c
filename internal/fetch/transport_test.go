package fetch

import (
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTLS(t *testing.T) {
	secure, plain := httptest.NewUnstartedServer(say("ok")), httptest.NewServer(say("ok"))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	defer plain.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ url, caCert, want string }{
		{secure.URL, "", "!add that with --ca-cert"},
		{secure.URL, authority, "ok"},
		{strings.Replace(plain.URL, "http", "https", 1), "", "!does not speak TLS"},
	} {
		wantGet(t, newClient(t, Config{Settings: Settings{CACert: c.caCert}}, c.url), c.url, c.want)
	}
}
