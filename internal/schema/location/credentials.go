package location

import (
	"errors"
	"strings"
)

// This file keeps a URL's credentials out of messages. It does not parse the URL, which may be broken.

// WithoutCredentials returns a location without a URL's user, password and query, any of which may be a token.
func WithoutCredentials(text string) string {
	scheme, rest, isURL := strings.Cut(text, "//")
	if !isURL || scheme != "" && !strings.HasSuffix(scheme, ":") {
		return text
	}
	if mayHaveRawPassword(rest) {
		return scheme + "//<hidden>"
	}
	authority, path := cutAuthority(rest)
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	return scheme + "//" + authority[strings.LastIndex(authority, "@")+1:] + path
}

// cutAuthority cuts what follows a URL's "//" after the host and port.
func cutAuthority(rest string) (authority, path string) {
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		return rest[:end], rest[end:]
	}
	return rest, ""
}

// mayHaveRawPassword reports whether what follows a URL's "//" may have a password with "/", "?" or "#" in it.
// In me:12/34@host, nothing tells the password from a port and a path.
func mayHaveRawPassword(rest string) bool {
	authority, path := cutAuthority(rest)
	return strings.Contains(authority, ":") && strings.Contains(path, "@")
}

// checkURL refuses a URL whose password would be sent to another host, or be shown as part of a path.
func checkURL(text string) error {
	_, rest, hasScheme := strings.Cut(text, "://")
	switch {
	case hasScheme && !IsURL(text):
		return errors.New("a URL must begin with https:// or http://")
	case hasScheme && mayHaveRawPassword(rest):
		return errors.New(`its password cannot be told from its path; in a password write "/" as %2F, ` +
			`"?" as %3F and "#" as %23, and after the host write "@" as %40`)
	}
	return nil
}
