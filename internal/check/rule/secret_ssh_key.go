package rule

import "bytes"

var secretSSHKey = Rule{
	Name:      "secret-ssh-key",
	Summary:   "ssh cannot load a Secret's OpenSSH private key",
	Help:      "ssh and git fail with \"invalid format\" or \"error in libcrypto\". Keep the key's lines as they were.",
	AppliesTo: wholeObjects,
	inspect:   inspectSSHKeys,
}

func inspectSSHKeys(s *subject) {
	for key, v := range s.secretValues() {
		if !bytes.HasPrefix(v.content, []byte(pemBegin+"OPENSSH PRIVATE KEY-----")) || isTLSKey(key) {
			continue
		}
		// The last two are warnings, since Go's library reads such a key.
		switch {
		case len(pemTypes(v.content)) == 0:
			s.add(v.damagedPEM())
		case !s.Root.Get("metadata", "labels", "argocd.argoproj.io/secret-type").IsNull(): // Argo CD fixes it
		case bytes.Contains(v.content, []byte("\r\n")):
			s.warn(v.problem("is an OpenSSH key with CRLF line ends, which ssh refuses", "save it with LF line ends"))
		case !bytes.HasSuffix(v.content, []byte("\n")):
			s.warn(v.problem("is an OpenSSH key with no final newline, which ssh refuses",
				`write "|" in place of "|-", or encode the file as it is`))
		}
	}
}
