package schema

import (
	"encoding/pem"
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

const (
	ends            = ", with a letter or digit at each end"
	labelHint       = `use lower-case letters, digits and "-"` + ends
	subdomainHint   = `use lower-case letters, digits, "-" and "."` + ends
	labelCharacters = `letters, digits, "-", "_" and "."` + ends
	labelKeyHint    = `after an optional "domain.name/", use at most 63 ` + labelCharacters
	longestLabelKey = 253 + 1 + 63
)

// The formats of names.
var (
	LabelName     = Format{"name", labelHint, IsLabel, 63, BadName}
	SubdomainName = Format{"name", subdomainHint, IsSubdomain, 253, BadName}
	SegmentName   = Format{"name", `leave out "/" and "%"`, isPathSegment, 0, BadName}
	DataKey       = Format{"data key", `use letters, digits, "-", "_" and "."`, IsDataKey, 253, BadName}
)

// Called returns the format under another noun.
func (f Format) Called(noun string) *Format {
	f.Noun = noun
	return &f
}

// formatNamed returns the format for a word of rules.txt.
func formatNamed(word string) *Format {
	f, ok := formats()[word]
	if !ok {
		panic("rules.txt: unknown word " + word)
	}
	return f
}

var formats = sync.OnceValue(func() map[string]*Format {
	value := func(noun, hint string, fits func(string) bool) *Format {
		return &Format{Noun: noun, Hint: hint, Fits: fits}
	}
	return map[string]*Format{
		"label":          &LabelName,
		"subdomain":      &SubdomainName,
		"segment":        &SegmentName,
		"data-key":       &DataKey,
		"container-name": LabelName.Called("container name"),
		"namespace":      LabelName.Called("namespace"),
		"optional-label": {"name", labelHint, orEmpty(IsLabel), 63, BadName},
		"class-name":     {"class name", subdomainHint, orEmpty(IsSubdomain), 253, BadName},
		"pool-name":      {"pool name", `join domain names with "/"`, isPoolName, 253, BadName},
		"audit-key":      {"key", "use " + labelCharacters, IsLabelValue, 63, BadName},
		"source-name":    {"name", subdomainHint, isSourceName, 253, BadName},
		"driver":         {"driver name", `use a domain name, such as "disk.example.org"`, anyCase(IsSubdomain), 63, BadName},
		"port-name":      {"port name", labelHint + `, at least one letter and no "--"`, isPortName, 15, BadName},
		"webhook-name":   {"webhook name", `use three or more parts, as in "check.example.org"`, hasParts(3), 253, BadName},

		"label-key":      {"label key", labelKeyHint, IsLabelKey, longestLabelKey, BadLabel},
		"annotation-key": {"annotation key", labelKeyHint, anyCase(IsLabelKey), longestLabelKey, BadLabel},
		"label-value": {
			"label value", "use " + labelCharacters + "; other text belongs in an annotation", IsLabelValue, 63, BadLabel,
		},

		"qualified":   value("qualified name", labelKeyHint, IsLabelKey),
		"provisioner": value("qualified name", labelKeyHint, anyCase(IsLabelKey)),
		"finalizer":   value("finalizer", `put a domain before it, as in "example.org/name"`, isFinalizer),
		"domain-path": value("name", `write a domain and a path, as in "example.org/name"`, isDomainPath),
		"signer":      value("signer name", `write a domain and a name, as in "example.org/name"`, isSignerName),
		"version":     value("version", `write it like "v1" or "v2beta1"`, isVersion),
		"api-version": value("apiVersion", `write it like "v1" or "apps/v1"`, isAPIVersion),
		"kind":        value("kind", `use letters, digits and "-", and begin with a letter`, anyCase(isVersion)),
		"identifier":  value("identifier", `use letters, digits and "_", and no digit first`, matcher(`^[_a-zA-Z]\w*$`)),
		"attribute":   value("attribute name", `write it like "example.org/size"`, isAttribute),

		"env-name":    value("variable name", `use printable ASCII other than "="`, isEnvName),
		"header-name": value("header name", `use letters, digits and "-"`, isHeaderName),
		"sysctl":      value("sysctl name", `write it like "net.core.somaxconn"`, isSysctl),
		"percent":     value("count or percentage", `write a number without quotes, or one like "25%"`, isPercent),
		"share":       value("count or percentage", `write a number without quotes, or "0%" to "100%"`, isShare),
		"trimmed":     value("value", "delete the whitespace around it", isTrimmed),
		"one-line":    value("message", "write it on one line, and not blank", isOneLine),

		"absolute-path": value("absolute path", `begin it with "/"`, func(s string) bool { return strings.HasPrefix(s, "/") }),
		"forward-path":  value("path", `leave out ".."`, isForwardPath),
		"relative-path": value("relative path", `leave out "..", and any "/" at its start`, isRelativePath),
		"file-path":     value("relative path", `leave out "..", and any "/" at its start`, isFilePath),
		"ingress-path":  value("path", `begin it with "/", and leave out "//", "." and ".." steps and "%2F"`, isIngressPath),
		"webhook-path":  value("path", `begin it with "/", and use lower-case letters, digits, "-" and "."`, isWebhookPath),
		"webhook-url":   value("webhook URL", `write "https://host/path", with no user, query or fragment`, isWebhookURL),
		"url-pattern":   value("URL path", `write "*", or a path that may end in "/*"`, isURLPattern),

		"host":          value("host name", subdomainHint+`; "*." may come first`, isHost),
		"ingress-host":  value("host name", `use a lower-case DNS name with no port, not an address; "*." may come first`, isIngressHost),
		"external-name": value("host name", subdomainHint, endingInDot(IsSubdomain)),
		"domain":        value("domain name", `write it like "db.example.org"`, endingInDot(hasParts(2))),
		"search-domain": value("search domain", subdomainHint, isSearchDomain),

		"ip":          value("IP address", `write it like "10.0.0.1" or "fd00::1"`, isIP),
		"cluster-ip":  value("cluster IP", `write an IP address or "None"`, func(s string) bool { return s == "None" || isIP(s) }),
		"endpoint-ip": value("address for an endpoint", "write an IP address that is not loopback, link-local or zero", isEndpointIP),
		"cidr":        value("address range", `write it like "10.0.0.0/16"`, isCIDR),
		"padded-cidr": value("address range", `write it like "10.0.0.0/16"`, func(s string) bool { return isCIDR(strings.TrimSpace(s)) }),
		"exact-cidr":  value("address range", `write its first address and a length, like "10.0.0.0/16"`, isExactCIDR),

		"schedule":  value("schedule", `write five fields, like "30 2 * * 1-5", or "@daily"; a zone goes in "timeZone"`, isSchedule),
		"time-zone": value("time zone", `write its IANA name, like "Europe/Paris" or "Etc/UTC"`, isTimeZone),
		"iscsi-name": value("iSCSI name", `write it like "iqn.2001-04.org.example:disk"`,
			matcher(`^iqn.*\.\d{4}-\d{2}\.[-.[:alnum:]]+:[^,;*&$|\s]+$|^eui.[[:alnum:]]{16}$|^naa.[[:alnum:]]{32}$`)),
		"windows-user": value("Windows user name", `write "user" or "domain\user"`,
			matcher(`^([^\\/:*?"<>|.[:cntrl:]][^\\/:*?"<>|[:cntrl:]]*\\)?[^"/\\:;|=,+*?<>@\[\][:cntrl:]]{1,104}$`)),
		"semver": value("version", `write it like "1.2.3"`, matcher(`^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}([-+][-+.[:alnum:]]+)?$`)),

		"container-resource": value("resource of a container",
			`use "cpu", "memory", "ephemeral-storage", "hugepages-SIZE" or "domain.name/resource"`, isContainerResource),
		"pod-resource": value("resource of a pod", `use "cpu", "memory" or "hugepages-SIZE"`, isPodResource),
		"quota-resource": value("resource of a quota",
			`use a name like "pods", "requests.cpu", "limits.memory" or "count/jobs.batch"`, isQuotaResource),
		"resource":       value("resource", `use a name like "storage" or "domain.name/resource"`, isResource),
		"resource-field": value("resource", `write it like "limits.cpu" or "requests.memory"`, isResourceField),
		"limit-type":     value("type of limit", `use "Container", "Pod" or "PersistentVolumeClaim"`, isLimitType),
		"env-field": value("field for a variable",
			"use metadata.name, .namespace, .uid, .labels['KEY'] or .annotations['KEY'], spec.nodeName or "+
				".serviceAccountName, or status.hostIP, .hostIPs, .podIP or .podIPs", isEnvField),
		"volume-field": value("field for a file", "use metadata.name, .namespace, .uid, .labels or .annotations", isVolumeField),
	}
})

// matcher is for rare fields. It compiles its pattern on first use.
func matcher(pattern string) func(string) bool {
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

// isSourceName lets a "-" end the name, because the server holds it to the rule for a prefix.
func isSourceName(s string) bool {
	return IsSubdomain(s) || len(s) > 1 && strings.HasSuffix(s, "-") && IsSubdomain(s[:len(s)-2]+"a")
}

func isPoolName(s string) bool { return allParts(s, "/", IsSubdomain) }

func isPortName(s string) bool {
	return IsLabel(s) && !strings.Contains(s, "--") && strings.ContainsFunc(s, unicode.IsLetter)
}

func isFinalizer(s string) bool {
	return IsLabelKey(s) && strings.Contains(s, "/") || s == "kubernetes" || s == "orphan" || s == "foregroundDeletion"
}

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

func isVersion(s string) bool { return IsLabel(s) && s[0] > '9' }

func isAPIVersion(s string) bool {
	group, version, hasGroup := strings.Cut(s, "/")
	return !hasGroup && isVersion(s) || (group == "" || IsSubdomain(group)) && isVersion(version)
}

var isIdentifier = matcher(`^[_a-zA-Z]\w{0,31}$`)

func isAttribute(s string) bool {
	domain, name, hasDomain := strings.Cut(s, "/")
	return !hasDomain && isIdentifier(s) || len(domain) <= 63 && anyCase(IsSubdomain)(domain) && isIdentifier(name)
}

func isEnvName(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '=' })
}

func isHeaderName(s string) bool { return s != "" && isWord("a"+s+"a", inDNSLabel|upper) }

func isSysctl(s string) bool {
	isPart := func(part string) bool { return isWord(strings.ReplaceAll(part, "_", "-"), inDNSLabel) }
	return len(s) <= 253 && allParts(strings.ReplaceAll(s, "/", "."), ".", isPart)
}

func isPercent(s string) bool {
	digits, ok := strings.CutSuffix(s, "%")
	return ok && digits != "" && strings.Trim(digits, "0123456789") == ""
}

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

func isWebhookPath(s string) bool {
	steps, isAbsolute := strings.CutPrefix(s, "/")
	return steps == "" || isAbsolute && allParts(strings.TrimSuffix(steps, "/"), "/", IsSubdomain)
}

func isWebhookURL(s string) bool {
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

func certificateRequest(v Value) {
	data, _ := DecodeBytes(v.Node)
	if block, _ := pem.Decode(data); block == nil || block.Type != "CERTIFICATE REQUEST" {
		v.Report(BadValue, v.Label()+" holds no certificate request", "encode the whole PEM file with base64 -w0")
	}
}
