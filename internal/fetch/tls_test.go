package fetch

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func getOverTLS(t *testing.T, config *tls.Config, settings Settings) error {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.TLS, server.Config.ErrorLog = config, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	start, _ := ParseURL(server.URL)
	client, err := New(Config{Settings: settings, Starts: []*url.URL{start}})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	_, err = client.Bytes(t.Context(), Request{URL: server.URL})
	return err
}

func TestFailedHandshakesAreExplained(t *testing.T) {
	public, private, _ := ed25519.GenerateKey(nil)
	tomorrow := time.Now().Add(24 * time.Hour)
	issuer := &x509.Certificate{Subject: pkix.Name{CommonName: "Issuing CA"}, IsCA: true, BasicConstraintsValid: true, NotAfter: tomorrow}
	issue := func(c *x509.Certificate, by *x509.Certificate) []byte {
		der, err := x509.CreateCertificate(rand.Reader, c, by, public, private)
		if err != nil {
			t.Fatal(err)
		}
		return der
	}
	leaf := issue(&x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: tomorrow, IssuingCertificateURL: []string{"http://ca.test/issuing.crt"}}, issuer)
	alone := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{leaf}, PrivateKey: private}}}

	for want, config := range map[string]*tls.Config{
		`intermediate certificate "Issuing CA"`: alone,
		"http://ca.test/issuing.crt":            alone,
		"only RSA key exchange":                 {MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256}},
		"older than 1.2":                        {MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11},
	} {
		if err := getOverTLS(t, config, Settings{}); err == nil || !strings.Contains(err.Error(), want) || isRetryable(err) {
			t.Errorf("got %v, want a lasting error with %q", err, want)
		}
	}

	// An issuer's URL gives DER, not PEM.
	file := filepath.Join(t.TempDir(), "issuing.crt")
	if err := os.WriteFile(file, issue(issuer, &x509.Certificate{Subject: pkix.Name{CommonName: "Root"}}), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := getOverTLS(t, alone, Settings{CACert: file}); err != nil {
		t.Errorf("the remedy fails: %v", err)
	}
}
