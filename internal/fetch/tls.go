package fetch

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
)

// explainTLS gives the cause and remedy of a handshake that would fail on every
// try, or nil for any other error.
func explainTLS(err error) error {
	if refused, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return explainCertificate(refused)
	}
	if is[tls.RecordHeaderError](err) {
		return errors.New("the server does not speak TLS; try http:// instead of https://")
	}
	// crypto/tls exports no type for the alerts that it receives.
	alert := ""
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "remote error" {
		alert = op.Err.Error()
	}
	switch {
	case alert == "tls: handshake failure", alert == "tls: insufficient security level":
		return errors.New("the server refused the TLS handshake, most likely as it offers only RSA key exchange, which has no forward secrecy; " +
			"ask its administrator to turn on ECDHE ciphers, or accept that with GODEBUG=tlsrsakex=1 in the environment")
	case alert == "tls: protocol version not supported", strings.Contains(err.Error(), "tls: server selected unsupported protocol version"):
		return errors.New("the server offers only TLS older than 1.2; ask its administrator to turn on a current version")
	case alert == "tls: certificate required":
		return errors.New("the server wants a client certificate, which harvest cannot send; ask its administrator for another way to sign in")
	}
	return nil
}

func explainCertificate(refused *tls.CertificateVerificationError) error {
	chain := refused.UnverifiedCertificates
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](refused); ok && invalid.Reason == x509.Expired {
		return fmt.Errorf("%w; check this machine's clock, or else tell the server's administrator", refused)
	}
	if is[x509.HostnameError](refused) {
		return fmt.Errorf("%w; use a name that the certificate has", refused)
	}
	// A browser downloads a missing issuer by itself, so such a server looks sound to its owner.
	if is[x509.UnknownAuthorityError](refused) && len(chain) > 0 {
		if last := chain[len(chain)-1]; len(last.IssuingCertificateURL) > 0 && !bytes.Equal(last.RawIssuer, last.RawSubject) {
			return fmt.Errorf("%w: the server does not send the intermediate certificate %q; ask its administrator to send the whole chain, "+
				"or get it from %q, make sure that it is genuine, and add it with --ca-cert", refused, last.Issuer.CommonName, last.IssuingCertificateURL[0])
		}
	}
	return fmt.Errorf("%w; if the server has its own CA, or leaves out an intermediate certificate, add that with --ca-cert", refused)
}
