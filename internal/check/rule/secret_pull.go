package rule

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

var secretPull = Rule{
	Name:      "secret-pull",
	Summary:   "A pull secret has no credentials that the kubelet can use",
	Help:      "Private images will not be pulled. Make the Secret with kubectl create secret docker-registry.",
	AppliesTo: wholeObjects,
	inspect:   inspectPullSecret,
}

// registryLogin is what the kubelet reads of a registry's entry in Docker's config file.
type registryLogin struct{ Username, Password, Auth string }

const remakePullSecret = "make it with kubectl create secret docker-registry"

func inspectPullSecret(s *subject) {
	if len(s.secretEntries) == 0 {
		return
	}
	format, isPullSecret := strings.CutPrefix(s.Root.Get("type").Text(), "kubernetes.io/docker")
	if !isPullSecret {
		return
	}
	for key, v := range s.secretValues() {
		if key != ".docker"+format || !json.Valid(v.content) { // the server refuses what is not JSON
			continue
		}
		var config struct{ Auths map[string]registryLogin }
		err := json.Unmarshal(v.content, &config)
		if format == "cfg" { // the older form has no "auths" around the registries
			err = json.Unmarshal(v.content, &config.Auths)
		}
		if err != nil {
			s.add(v.problem("is not in the form of Docker's config file", remakePullSecret))
		} else if len(config.Auths) > 0 || !s.isFilledInLater() {
			s.checkLogins(v, slices.Collect(maps.Values(config.Auths)))
		}
	}
}

// isFilledInLater reports whether a Secret asks a controller to copy its data from another.
func (s *subject) isFilledInLater() bool {
	for key := range s.Root.Get("metadata", "annotations").Pairs() {
		if slices.Contains(copyingAnnotations, key.Text()) {
			return true
		}
	}
	return false
}

var copyingAnnotations = []string{
	"replicator.v1.mittwald.de/replicate-from", "reflector.v1.k8s.emberstack.com/reflects",
	"secretgen.carvel.dev/image-pull-secret",
}

// decodeAuth decodes as the kubelet does, which takes the right padding or none.
func decodeAuth(auth string) ([]byte, error) {
	if strings.HasSuffix(strings.TrimSpace(auth), "=") {
		return base64.StdEncoding.DecodeString(auth)
	}
	return base64.RawStdEncoding.DecodeString(auth)
}

func (s *subject) checkLogins(v secretValue, logins []registryLogin) {
	var isUnreadable, hasNewline, hasPassword bool
	for _, login := range logins {
		password := login.Password
		if login.Auth != "" {
			pair, err := decodeAuth(login.Auth)
			var hasColon bool
			_, password, hasColon = strings.Cut(string(pair), ":")
			isUnreadable = isUnreadable || err != nil || !hasColon
		}
		hasNewline = hasNewline || strings.HasSuffix(password, "\n")
		hasPassword = hasPassword || password != ""
	}
	const encodeAgain = "encode it with echo -n USER:PASSWORD | base64"
	switch {
	case isUnreadable: // the kubelet then drops the whole Secret
		s.add(v.problem(`has an "auth" that is not the base64 of USER:PASSWORD`, encodeAgain))
	case hasNewline:
		s.warn(v.problem("has a password that ends with a newline", encodeAgain))
	case !hasPassword:
		s.warn(v.problem("holds no password for any registry",
			remakePullSecret+"; Docker's own file may leave the passwords to a credential store"))
	}
}
