package inspect

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"
)

// newPair returns a certificate and its private key, in PEM form.
func newPair(t *testing.T) (certificate, key string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	signed, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		t.Fatal(err)
	}
	return asPEM("CERTIFICATE", signed), asPEM("PRIVATE KEY", der)
}

func asPEM(name string, content []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: name, Bytes: content}))
}

func base64Of(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// secretOf has its first value on line 6. The entries are keys and their contents, in turn.
func secretOf(secretType string, entries ...string) string {
	text := secret + "type: " + secretType + "\ndata:\n"
	for i := 0; i < len(entries); i += 2 {
		text += fmt.Sprintf("  %s: %q\n", entries[i], base64Of(entries[i+1]))
	}
	return text
}

// wantFindings also holds each finding to showing no value of a Secret.
func wantFindings(t *testing.T, input, want, says string) {
	t.Helper()
	var got []string
	var all string
	for _, p := range findings(t, input) {
		got = append(got, fmt.Sprintf("%s:%d:%s", p.Rule, p.Line, p.Severity))
		all += fmt.Sprintln(p.Message, p.Hint, p.Excerpt)
	}
	if strings.Join(got, " ") != want || !strings.Contains(all, says) {
		t.Errorf("%s\ngave %s %swant %s, saying %q", input, got, all, want, says)
	}
	for line := range strings.Lines(input) {
		_, value, _ := strings.Cut(line, `: "`)
		if strings.HasPrefix(input, secret) && len(value) > 12 && strings.Contains(all, value[:12]) {
			t.Errorf("a finding shows %s", line)
		}
	}
}

func TestTLSSecrets(t *testing.T) {
	certificate, key := newPair(t)
	otherCertificate, otherKey := newPair(t)
	body := func(text string) string {
		lines := strings.Split(text, "\n")
		return strings.Join(lines[1:len(lines)-2], "\n")
	}
	der, _ := pem.Decode([]byte(key))
	for _, c := range []struct{ certificate, key, want, says string }{
		{certificate, key, "", ""},
		{"a comment\n" + certificate + otherCertificate, strings.TrimSpace(key), "", ""},
		{strings.ReplaceAll(certificate, "\n", "\r\n"), key, "", ""},
		{"", "", "", ""},
		{"${CERTIFICATE}", "<your key>", "", ""},
		{base64Of(certificate), key, "secret-tls:6:error", "encoded twice"},
		{key, certificate, "secret-tls:6:error", "swap"},
		{certificate, otherKey, "secret-tls:7:error", "not the key"},
		{otherCertificate + certificate, key, "secret-tls:7:error", "before its issuers"},
		{strings.ReplaceAll(certificate, "\n", " "), key, "secret-tls:6:error", "line breaks"},
		{certificate, strings.ReplaceAll(key, "\n", `\n`), "secret-tls:7:error", "line breaks"},
		{certificate[:100], key, "secret-tls:6:error", "damaged"},
		{body(certificate), key, "secret-tls:6:error", "BEGIN"},
		{certificate, string(der.Bytes), "secret-tls:7:error", "BEGIN"},
		{certificate, certificate, "secret-tls:7:error", "no private key"},
		{key, key, "secret-tls:6:error", "no certificate"},
		{certificate, asPEM("ENCRYPTED PRIVATE KEY", []byte("a")), "secret-tls:7:warning", "passphrase"},
		{asPEM("CERTIFICATE", []byte("a")), key, "secret-tls:6:warning", "cannot read"},
		{"dummy", "", "secret-tls:6:warning", "not in PEM form"},
	} {
		wantFindings(t, secretOf("kubernetes.io/tls", "tls.crt", c.certificate, "tls.key", c.key), c.want, c.says)
	}
	wantFindings(t, secretOf("Opaque", "tls.key", string(der.Bytes)), "", "")
	wantFindings(t, secretOf("Opaque", "ca.crt", base64Of(certificate)), "secret-tls:6:warning", "twice")
}

func TestSSHKeys(t *testing.T) {
	key := asPEM("OPENSSH PRIVATE KEY", []byte(rand.Text()+rand.Text()+rand.Text()))
	for _, c := range []struct{ key, want, says string }{
		{key, "", ""},
		{strings.TrimSpace(key), "secret-ssh-key:6:warning", "final newline"},
		{strings.ReplaceAll(key, "\n", "\r\n"), "secret-ssh-key:6:warning", "CRLF"},
		{strings.ReplaceAll(strings.TrimSpace(key), "\n", " "), "secret-ssh-key:6:error", "line breaks"},
		{base64Of(key), "secret-encoded-twice:6:warning", "twice"},
	} {
		wantFindings(t, secretOf("kubernetes.io/ssh-auth", "ssh-privatekey", c.key), c.want, c.says)
	}
}

func TestPullSecrets(t *testing.T) {
	withAuth := func(auth string) string { return `{"auths": {"example.org": {"auth": "` + auth + `"}}}` }
	for _, c := range []struct{ config, want, says string }{
		{withAuth(base64Of("a:b")), "", ""},
		{withAuth(strings.TrimRight(base64Of("a:bc"), "=")), "", ""},
		{withAuth("${AUTH}"), "", ""},
		{`{"auths": {"a": {}, "example.org": {"username": "a", "password": "b"}}}`, "", ""},
		{withAuth("a:b"), "secret-pull:6:error", "USER:PASSWORD"},
		{withAuth(base64Of("token")), "secret-pull:6:error", "USER:PASSWORD"},
		{withAuth(base64Of("a:b\n")), "secret-pull:6:warning", "newline"},
		{withAuth(base64Of("a:")), "secret-pull:6:warning", "no password"},
		{`{"example.org": {"username": "a", "password": "b"}}`, "secret-pull:6:warning", "no password"},
		{`{"auths": ["example.org"]}`, "secret-pull:6:error", "form"},
	} {
		wantFindings(t, secretOf("kubernetes.io/dockerconfigjson", ".dockerconfigjson", c.config), c.want, c.says)
	}
	older := secretOf("kubernetes.io/dockercfg", ".dockercfg", `{"a": {"username": "a", "password": "b"}}`)
	wantFindings(t, older, "", "")
	copied := strings.Replace(secretOf("kubernetes.io/dockerconfigjson", ".dockerconfigjson", "{}"),
		"name: a", "name: a, annotations: {replicator.v1.mittwald.de/replicate-from: a/b}", 1)
	wantFindings(t, copied, "", "")
}

func TestValuesEncodedTwice(t *testing.T) {
	for entry, isReported := range map[string]bool{
		"password: " + base64Of("correct horse"):              true,
		"a.json: " + base64Of(`{"a": 1}`):                     true,
		"password: hunter22":                                  false,
		"user: root":                                          false,
		"password_b64: " + base64Of("correct horse"):          false,
		"tunnel-token: " + base64Of(`{"a": 1}`):               false,
		"auth: " + base64Of("user:password"):                  false,
		"cookie-secret: " + base64Of(strings.Repeat("a", 32)): false,
	} {
		want := map[bool]string{true: "secret-encoded-twice:5:warning"}[isReported]
		wantFindings(t, secret+"stringData:\n  "+entry, want, "")
	}
	wantFindings(t, secretOf("Opaque", "password", base64Of("correct horse")), "", "")
}

func TestBinaryVariables(t *testing.T) {
	const byKey = "env: [{name: A, valueFrom: {secretKeyRef: {name: a, key: b}}}]"
	for _, c := range []struct{ content, use, want string }{
		{"\xAE\x8A-", byKey, "secret-binary-env:6:warning"},
		{"a\x00b", "envFrom: [{secretRef: {name: a}}]", "secret-binary-env:6:error"},
		{"é", byKey, ""},
		{"a\x00b", strings.Replace(byKey, "key: b", "key: c", 1), ""},
		{"a\x00b", "envFrom: [{secretRef: {name: other}}]", ""},
	} {
		wantFindings(t, secretOf("Opaque", "b", c.content, "c", "text")+"---\n"+container+c.use+image, c.want, "")
	}
}
