package helm

import (
	"errors"
	"fmt"
	"strings"

	"yamlsplit/internal/pattern"
	"yamlsplit/internal/problem"
)

// This file says why Helm could not pull something. A server may repeat a password anywhere in its answer, and Helm
// quotes that answer. So Helm's message is only searched for what is known here, and is never passed on.

var (
	failureLine = pattern.Lazy(`(?m)^(?:\t|Error: )(.*)`)
	quoted      = pattern.Lazy(`"(?:[^"\\]|\\.)*"`)
	httpStatus  = pattern.Lazy(`(?:: |status code )([45]\d\d)\b`)

	outOfMemory  = pattern.Lazy(`(?m)^(?:fatal error|runtime): .*(?:out of memory|cannot allocate memory)`)
	lacksTLS     = pattern.Lazy(`server gave HTTP response to HTTPS client|does not look like a TLS handshake`)
	notFound     = pattern.Lazy(`(?i): not found$|could not locate a version|improper constraint`)
	noTags       = pattern.Lazy(`(?i)unable to locate any tags`)
	noChartLayer = pattern.Lazy(`mediatype|minimum number of descriptors`)
	needsLogin   = pattern.Lazy(`(?i)unauthorized|access denied|credential not found|no basic auth`)
	noIndex      = pattern.Lazy(`error unmarshaling|error converting YAML|no API version specified|empty index`)
	// ownCause matches what the network, the disk or Helm itself says.
	ownCause = pattern.Lazy(`(?:proxyconnect|(?:dial|read|write) tcp|tls:|x509:|error getting credentials).*|` +
		`(?:unexpected )?EOF$|TLS handshake timeout|context deadline exceeded|stopped after \d+ redirects|` +
		`malformed HTTP \w+|no space left on device|permission denied|unknown flag: --[\w-]+`)
)

// reasonIn returns the line of Helm's reason without what it quotes, and any HTTP status in that.
func reasonIn(said string) (reason, status string) {
	if match := failureLine().FindStringSubmatch(said); match != nil {
		reason = quoted().ReplaceAllString(match[1], `""`)
	}
	if match := httpStatus().FindStringSubmatch(reason); match != nil {
		status = match[1]
	}
	return reason, status
}

// indexFailure returns why Helm got no index, or nil if it gave no reason.
func indexFailure(said string, a Address) error {
	switch reason, status := reasonIn(said); {
	case outOfMemory().MatchString(said):
		return errors.New("its index is too large for Helm's memory")
	case status == "404":
		return &absence{"there is no Helm repository at " + a.shownURL(), "correct the repository's URL", true}
	case status == "" && noIndex().MatchString(reason):
		return errors.New("what it sent is no index of charts")
	default:
		return transferFailure(reason, status, a)
	}
}

// chartFailure returns why Helm got no chart, or nil if it gave no reason.
func chartFailure(said string, a Address) error {
	reason, status := reasonIn(said)
	switch {
	case outOfMemory().MatchString(said):
		return &unusableError{errLargeChart}
	case status == "404", status == "" && notFound().MatchString(reason):
		return lacksVersion(a)
	case status != "":
	case noTags().MatchString(reason): // Flux and Argo CD also take "v1.2.3"
		return &unusableError{errors.New(`it has no tag such as "1.2.3", and Helm finds a range among no others`)}
	case noChartLayer().MatchString(reason):
		return &unusableError{errors.New("its artifact is not one that Helm takes for a chart")}
	case strings.Contains(reason, "invalid digest"), strings.Contains(reason, "invalid tag"):
		return lacksVersion(a)
	case strings.Contains(reason, "invalid repository"):
		return &absence{
			"no registry can have the chart " + problem.Quote(a.Name) + " at " + a.shownURL(),
			`write the path with lowercase letters, digits, "-", "_" and "."`, true,
		}
	}
	return transferFailure(reason, status, a)
}

func transferFailure(reason, status string, a Address) error {
	isRefusal := status == "401" || status == "403" || status == "" && needsLogin().MatchString(reason)
	switch {
	case reason == "":
		return nil
	case isRefusal && a.isOCI():
		return errors.New(`it refuses the login; run "helm registry login", or check the chart's name`)
	case isRefusal:
		return errors.New(`it refuses the login; run "helm repo add" with this URL and your login`)
	case status != "":
		return errors.New("it answers with the HTTP status " + status)
	case lacksTLS().MatchString(reason):
		return errors.New("it answers without TLS")
	case ownCause().MatchString(reason):
		return fmt.Errorf("%.300s", ownCause().FindString(reason))
	}
	return errors.New(`helm failed; run "helm pull" yourself to see why`)
}
