package schema

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that a zone is known even where the system has no list of them
	"unicode"

	"github.com/robfig/cron/v3"
)

// Matcher is for rare fields. It compiles its pattern on first use, which keeps start-up short.
func Matcher(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(s string) bool { return compiled().MatchString(s) }
}

func anyCase(fits func(string) bool) func(string) bool {
	return func(s string) bool { return fits(strings.ToLower(s)) }
}

func orEmpty(fits func(string) bool) func(string) bool {
	return func(s string) bool { return s == "" || fits(s) }
}

func endingInDot(fits func(string) bool) func(string) bool {
	return func(s string) bool { return fits(strings.TrimSuffix(s, ".")) }
}

func hasParts(least int) func(string) bool {
	return func(s string) bool { return IsSubdomain(s) && strings.Count(s, ".") >= least-1 }
}

// allParts reports whether every part of s fits.
func allParts(s, separator string, fits func(string) bool) bool {
	for part := range strings.SplitSeq(s, separator) {
		if !fits(part) {
			return false
		}
	}
	return true
}

func isPathSegment(s string) bool { return s != "." && s != ".." && !strings.ContainsAny(s, "/%") }

// isSourceName lets a "-" end the name, because the server checks it as a prefix.
func isSourceName(s string) bool { return IsSubdomain(MaskPrefix(s)) }

func isPoolName(s string) bool { return allParts(s, "/", IsSubdomain) }

func isFinalizer(s string) bool {
	return isDomainKey(s) || s == "kubernetes" || s == "orphan" || s == "foregroundDeletion"
}

func isDomainKey(s string) bool { return IsLabelKey(s) && strings.Contains(s, "/") }

func isBundleName(s string) bool { return IsSubdomain(s[strings.LastIndexByte(s, ':')+1:]) }

func isDomainPath(s string) bool {
	domain, path, _ := strings.Cut(s, "/")
	isOdd := func(r rune) bool {
		return r > unicode.MaxASCII || classOf[r] == other && !strings.ContainsRune("/~%!$&'()*+,;=:", r)
	}
	return IsSubdomain(domain) && path != "" && !strings.ContainsFunc(path, isOdd)
}

func isSignerName(s string) bool {
	domain, name, _ := strings.Cut(s, "/")
	return hasParts(2)(domain) && allParts(name, ".", IsSubdomain) && s != "kubernetes.io/legacy-unknown"
}

func isGroupVersion(s string) bool { return strings.Count(s, "/") < 2 }

func isAPIVersion(s string) bool {
	group, version, hasGroup := strings.Cut(s, "/")
	return !hasGroup && IsLetterLabel(s) || (group == "" || IsSubdomain(group)) && IsLetterLabel(version)
}

var isIdentifier = Matcher(`^[_a-zA-Z]\w{0,31}$`)

func isAttribute(s string) bool {
	if strings.Count(s, "/") > 1 { // the server does not look at such a name
		return true
	}
	domain, name, hasDomain := strings.Cut(s, "/")
	return !hasDomain && isIdentifier(s) || len(domain) <= 63 && anyCase(IsSubdomain)(domain) && isIdentifier(name)
}

func isEnvName(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '=' })
}

func isOldEnvName(s string) bool {
	isPath := s == "." || strings.HasPrefix(s, "..")
	return s != "" && (s[0] < '0' || s[0] > '9') && classesIn(s)&^inLabelValue == 0 && !isPath
}

func isHeaderName(s string) bool { return s != "" && classesIn(s)&^(inDNSLabel|upper) == 0 }

func isSysctl(s string) bool {
	isPart := func(part string) bool { return isWord(strings.ReplaceAll(part, "_", "-"), inDNSLabel) }
	return len(s) <= 253 && allParts(strings.ReplaceAll(s, "/", "."), ".", isPart)
}

func isPercent(s string) bool {
	digits, ok := strings.CutSuffix(s, "%")
	return ok && digits != "" && strings.Trim(digits, "0123456789") == ""
}

func isPositiveShare(s string) bool { return isShare(s) && strings.Trim(s, "0%") != "" }

func isShare(s string) bool {
	percent, err := strconv.Atoi(strings.TrimSuffix(s, "%"))
	return isPercent(s) && err == nil && percent <= 100
}

func isTrimmed(s string) bool { return s != "" && strings.TrimSpace(s) == s }

func isOneLine(s string) bool {
	s = strings.TrimSpace(s)
	return s != "" && !strings.ContainsAny(s, "\r\n")
}

func isForwardPath(s string) bool {
	return allParts(s, "/", func(step string) bool { return step != ".." })
}

func isRelativePath(s string) bool { return isForwardPath(s) && !strings.HasPrefix(s, "/") }

func isFilePath(s string) bool { return isRelativePath(s) && !strings.HasPrefix(s, "..") }

func isIngressPath(s string) bool {
	has := func(part string) bool { return strings.Contains(s, part) }
	return strings.HasPrefix(s, "/") && !slices.ContainsFunc([]string{"//", "%2f", "%2F"}, has) &&
		allParts(s, "/", func(step string) bool { return step != "." && step != ".." })
}

// IsWebhookPath reports whether s may be the path at which a Service has a webhook.
func IsWebhookPath(s string) bool {
	steps, isAbsolute := strings.CutPrefix(s, "/")
	return steps == "" || isAbsolute && allParts(strings.TrimSuffix(steps, "/"), "/", IsSubdomain)
}

// IsWebhookURL reports whether s may be a webhook's address.
func IsWebhookURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && u.Scheme == "https" && u.Host != "" && u.User == nil && u.Fragment == "" && u.RawQuery == ""
}

func isURLPattern(s string) bool {
	return s == "*" || strings.HasPrefix(s, "/") && !strings.Contains(s, "//") &&
		!strings.ContainsAny(strings.TrimSuffix(s, "/*"), " *")
}

func isHost(s string) bool { return len(s) <= 253 && IsSubdomain(strings.TrimPrefix(s, "*.")) }

func isIngressHost(s string) bool { return isHost(s) && !isIP(s) }

func isSearchDomain(s string) bool {
	isPart := func(part string) bool {
		return isWord(strings.ReplaceAll(strings.TrimPrefix(part, "_"), "_", "-"), inDNSLabel)
	}
	name := strings.TrimSuffix(s, ".")
	return s == "." || len(name) <= 253 && allParts(name, ".", isPart)
}

func isSchedule(s string) bool {
	if strings.Contains(s, "TZ") {
		return false
	}
	_, err := cron.ParseStandard(s)
	return err == nil
}

// knownZones spares a look at the disk for each CronJob.
var knownZones sync.Map

func isTimeZone(s string) bool {
	if _, known := knownZones.Load(s); known {
		return true
	}
	isPart := func(part string) bool {
		return len(part) <= 14 && isWord(strings.ReplaceAll(part, "+", "-"), inLabelValue)
	}
	if strings.EqualFold(s, "Local") || !allParts(s, "/", isPart) {
		return false
	}
	if _, err := time.LoadLocation(s); err != nil {
		return false
	}
	knownZones.Store(s, true)
	return true
}

// isFieldOfKey takes a path to one label or annotation, such as metadata.labels['app'].
func isFieldOfKey(s string) bool {
	rest, isClosed := strings.CutSuffix(s, "']")
	field, key, _ := strings.Cut(rest, "['")
	return isClosed && (field == "metadata.labels" && IsLabelKey(key) ||
		field == "metadata.annotations" && IsLabelKey(strings.ToLower(key)))
}

func isEnvField(s string) bool {
	switch s {
	case "metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.host", "spec.serviceAccountName",
		"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs":
		return true
	}
	return isFieldOfKey(s)
}

func isVolumeField(s string) bool {
	switch s {
	case "metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations":
		return true
	}
	return isFieldOfKey(s)
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
