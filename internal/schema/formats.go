package schema

import (
	"path"
	"sync"
)

const (
	ends            = ", with a letter or digit at each end"
	labelHint       = `use lower-case letters, digits and "-"` + ends
	subdomainHint   = `use lower-case letters, digits, "-" and "."` + ends
	labelCharacters = `letters, digits, "-", "_" and "."` + ends
	labelKeyHint    = `after an optional "domain.name/", use at most 63 ` + labelCharacters
	labelValueHint  = "use " + labelCharacters + "; other text belongs in an annotation"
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
		"driver":         {"driver name", `write it like "disk.example.org"`, anyCase(IsSubdomain), 63, BadName},
		"port-name":      {"port name", labelHint + `, at least one letter and no "--"`, IsPortName, 15, BadName},
		"webhook-name":   {"webhook name", `use three parts, as in "a.example.org"`, hasParts(3), 253, BadName},

		"label-key":      {"label key", labelKeyHint, IsLabelKey, longestLabelKey, BadLabel},
		"annotation-key": {"annotation key", labelKeyHint, anyCase(IsLabelKey), longestLabelKey, BadLabel},
		"label-value":    {"label value", labelValueHint, IsLabelValue, 63, BadLabel},

		"qualified":     value("qualified name", labelKeyHint, IsLabelKey),
		"provisioner":   value("qualified name", labelKeyHint, anyCase(IsLabelKey)),
		"finalizer":     value("finalizer", `put a domain before it, as in "example.org/name"`, isFinalizer),
		"domain-path":   value("name", `write a domain and a path, as in "example.org/name"`, isDomainPath),
		"domain-key":    value("key", `put a domain before it, as in "example.org/name"`, anyCase(isDomainKey)),
		"bundle-name":   value("bundle name", `write it like "a" or "example.org:signer:a"`, isBundleName),
		"signer":        value("signer name", `write a domain and a name, as in "example.org/name"`, isSignerName),
		"version":       value("version", `write it like "v1" or "v2beta1"`, IsLetterLabel),
		"api-version":   value("apiVersion", `write it like "v1" or "apps/v1"`, isAPIVersion),
		"group-version": value("apiVersion", `write it like "v1" or "apps/v1"`, isGroupVersion),
		"kind":          value("kind", `use letters, digits and "-", and begin with a letter`, anyCase(IsLetterLabel)),
		"identifier": value("identifier",
			`use letters, digits and "_", and no digit first`, Matcher(`^[_a-zA-Z]\w*$`)),
		"attribute": value("attribute name", `write it like "example.org/size"`, isAttribute),

		"env-name": value("variable name", `use printable ASCII other than "="`, isEnvName),
		"old-env-name": value("variable name",
			`use letters, digits, "_", "-" and ".", and no digit first`, isOldEnvName),
		"header-name": value("header name", `use letters, digits and "-"`, isHeaderName),
		"sysctl":      value("sysctl name", `write it like "net.core.somaxconn"`, isSysctl),
		"percent":     value("count or percentage", `write a number without quotes, or one like "25%"`, isPercent),
		"share":       value("count or percentage", `write a number without quotes, or "0%" to "100%"`, isShare),
		"positive-share": value("count or percentage",
			`write a number without quotes, or "1%" to "100%"`, isPositiveShare),
		"trimmed":  value("value", "delete the whitespace around it", isTrimmed),
		"one-line": value("message", "write it on one line, and not blank", isOneLine),

		"absolute-path": value("absolute path", `begin it with "/"`, path.IsAbs),
		"forward-path":  value("path", `leave out ".."`, isForwardPath),
		"relative-path": value("relative path", `leave out "..", and any "/" at its start`, isRelativePath),
		"file-path":     value("relative path", `leave out "..", and any "/" at its start`, isFilePath),
		"ingress-path": value("path",
			`begin it with "/", and leave out "//", "." and ".." steps and "%2F"`, isIngressPath),
		"webhook-path": value("path",
			`begin it with "/", and use lower-case letters, digits, "-" and "."`, IsWebhookPath),
		"webhook-url": value("webhook URL",
			`write "https://host/path", with no user, query or fragment`, IsWebhookURL),
		"url-pattern": value("URL path", `write "*", or a path that may end in "/*"`, isURLPattern),

		"host": value("host name", subdomainHint+`; "*." may come first`, isHost),
		"ingress-host": value("host name",
			`use a lower-case DNS name with no port, not an address; "*." may come first`, isIngressHost),
		"external-name": value("host name", subdomainHint, endingInDot(IsSubdomain)),
		"domain":        value("domain name", `write it like "db.example.org"`, endingInDot(hasParts(2))),
		"search-domain": value("search domain", subdomainHint, isSearchDomain),

		"ip":         value("IP address", `write it like "10.0.0.1" or "fd00::1"`, isIP),
		"cluster-ip": value("cluster IP", `write an IP address or "None"`, isClusterIP),
		"endpoint-ip": value("address for an endpoint",
			"write an IP address that is not loopback, link-local or zero", isEndpointIP),
		"cidr":        value("address range", `write it like "10.0.0.0/16"`, isCIDR),
		"padded-cidr": value("address range", `write it like "10.0.0.0/16"`, isPaddedCIDR),
		"exact-cidr":  value("address range", `write its first address and a length, like "10.0.0.0/16"`, isExactCIDR),

		"schedule": value("schedule",
			`write five fields, like "30 2 * * 1-5", or "@daily"; a zone goes in "timeZone"`, isSchedule),
		"time-zone": value("time zone", `write its IANA name, like "Europe/Paris" or "Etc/UTC"`, isTimeZone),
		"iscsi-name": value("iSCSI name", `write it like "iqn.2001-04.org.example:disk"`,
			Matcher(`^iqn.*\.\d{4}-\d{2}\.[-.[:alnum:]]+:[^,;*&$|\s]+$|^eui.[[:alnum:]]{16}$|^naa.[[:alnum:]]{32}$`)),
		"windows-user": value("Windows user name", `write "user" or "domain\user"`,
			Matcher(`^([^\\/:*?"<>|.[:cntrl:]][^\\/:*?"<>|[:cntrl:]]*\\)?[^"/\\:;|=,+*?<>@\[\][:cntrl:]]{1,104}$`)),
		"semver": value("version",
			`write it like "1.2.3"`, Matcher(`^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}([-+][-+.[:alnum:]]+)?$`)),

		"container-resource": value("resource of a container",
			`use "cpu", "memory", "ephemeral-storage", "hugepages-SIZE" or "domain.name/resource"`,
			isContainerResource),
		"extended-resource": value("extended resource", `write it like "example.org/gpu"`, isExtendedResource),
		"pod-resource":      value("resource of a pod", `use "cpu", "memory" or "hugepages-SIZE"`, isPodResource),
		"quota-resource": value("resource of a quota",
			`use a name like "pods", "requests.cpu", "limits.memory" or "count/jobs.batch"`, isQuotaResource),
		"resource":       value("resource", `use a name like "storage" or "domain.name/resource"`, isResource),
		"resource-field": value("resource", `write it like "limits.cpu" or "requests.memory"`, isResourceField),
		"limit-type":     value("type of limit", `use "Container", "Pod" or "PersistentVolumeClaim"`, isLimitType),
		"env-field": value("field for a variable",
			"use metadata.name, .namespace, .uid, .labels['KEY'] or .annotations['KEY'], spec.nodeName or "+
				".serviceAccountName, or status.hostIP, .hostIPs, .podIP or .podIPs", isEnvField),
		"volume-field": value("field for a file",
			"use metadata.name, .namespace, .uid, .labels or .annotations", isVolumeField),
	}
})
