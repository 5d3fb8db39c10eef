package rule

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strings"
)

var secretTLS = Rule{
	Name:      "secret-tls",
	Summary:   "A Secret's certificate or key cannot be loaded",
	Help:      "The server stores it, and whatever serves TLS with it fails. Make it with kubectl create secret tls.",
	AppliesTo: wholeObjects,
	inspect:   inspectTLS,
}

const certificateKey, privateKeyKey, authorityKey = "tls.crt", "tls.key", "ca.crt"

func isTLSKey(key string) bool {
	return key == certificateKey || key == privateKeyKey || key == authorityKey
}

func inspectTLS(s *subject) {
	var certificate, key secretValue
	for name, v := range s.secretValues() {
		switch {
		case !isTLSKey(name) || !s.checkPEM(v, name):
		case name == certificateKey:
			certificate = v
		case name == privateKeyKey:
			key = v
		}
	}
	if certificate.content != nil && key.content != nil {
		s.checkPair(certificate, key)
	}
}

// checkPEM reports whether a value is in PEM form, and says what is wrong with one that was meant to be.
func (s *subject) checkPEM(v secretValue, key string) bool {
	// Only the type says that a program will not take another form.
	isTyped := s.Root.Get("type").Is("kubernetes.io/tls") && key != authorityKey
	report := s.warn
	if isTyped {
		report = s.add
	}
	switch inner := v.decoded(); {
	case len(pemTypes(v.content)) > 0:
		return true
	case bytes.Contains(v.content, []byte(pemBegin)):
		report(v.damagedPEM())
	case bytes.Contains(inner, []byte(pemBegin)):
		report(v.encodedTwice())
	case !isTyped:
	case isDER(v.content), isDER(inner):
		report(v.problem(`lacks the "-----BEGIN" and "-----END" lines of PEM`, "use the whole PEM file"))
	default:
		s.warn(v.problem("is not in PEM form", "use the PEM file; leave the value empty if a controller fills it in"))
	}
	return false
}

func (s *subject) checkPair(certificate, key secretValue) {
	const longestKey = 16 << 10 // RSA takes more than linear time, and 16,384 bits take 13 KiB
	isKey := func(name string) bool { return strings.HasSuffix(name, "PRIVATE KEY") }
	hasCertificate := slices.Contains(pemTypes(certificate.content), "CERTIFICATE")
	if !hasCertificate && slices.ContainsFunc(pemTypes(certificate.content), isKey) &&
		slices.Contains(pemTypes(key.content), "CERTIFICATE") {
		s.add(certificate.problem(`is a private key, and that of "tls.key" a certificate`, "swap the two"))
		return
	}
	if len(key.content) > longestKey {
		return
	}
	switch _, err := tls.X509KeyPair(certificate.content, key.content); {
	case err == nil:
	case !hasCertificate:
		s.add(certificate.problem("holds no certificate", `use the file that has "BEGIN CERTIFICATE"`))
	case !slices.ContainsFunc(pemTypes(key.content), isKey):
		s.add(key.problem("holds no private key", `use the file that has "PRIVATE KEY"`))
	case strings.Contains(err.Error(), "does not match"):
		s.add(key.problem(`is not the key of the first certificate in "tls.crt"`,
			"use the key that the certificate was issued for, and put that certificate before its issuers"))
	case strings.Contains(err.Error(), "private key"): // other libraries than Go's may read it
		s.warn(key.problem("is a private key that Go programs cannot read", "use a whole key with no passphrase"))
	default:
		s.warn(certificate.problem("is a certificate that Go programs cannot read", "copy it again, whole"))
	}
}

const pemBegin = "-----BEGIN "

// pemTypes returns the type of each PEM block in a text.
func pemTypes(text []byte) (types []string) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		types = append(types, block.Type)
	}
	return types
}

func isDER(content []byte) bool {
	const longest = 16 << 10
	if len(content) == 0 || len(content) > longest {
		return false
	}
	_, notCertificate := x509.ParseCertificates(content)
	_, notPKCS8 := x509.ParsePKCS8PrivateKey(content)
	_, notPKCS1 := x509.ParsePKCS1PrivateKey(content)
	_, notEC := x509.ParseECPrivateKey(content)
	return notCertificate == nil || notPKCS8 == nil || notPKCS1 == nil || notEC == nil
}
