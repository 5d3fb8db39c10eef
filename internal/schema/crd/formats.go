package crd

import (
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	sloppy "k8s.io/utils/net"

	"yamlsplit/internal/schema"
)

// formatNamed returns the rule for a string's format, as lenient as the server's. It
// returns nil for a format that the server ignores, and for ISBNs and card numbers.
func formatNamed(name string) *schema.Format {
	format := func(noun, example string, fits func(string) bool) *schema.Format {
		return &schema.Format{Noun: noun, Hint: "write it like " + example, Fits: fits}
	}
	switch strings.ReplaceAll(name, "-", "") {
	case "datetime":
		return format("time", "2025-01-31T12:00:00Z", isDateTime)
	case "date":
		return format("date", "2025-01-31", isDate)
	case "duration":
		return format("duration", "1h30m", parses(parseDuration))
	case "byte":
		return &schema.Format{Noun: "base64 string", Hint: "encode it with base64 -w0", Fits: isBase64}
	case "uri":
		return format("URI", "https://example.org/path", parses(url.ParseRequestURI))
	case "email":
		return format("email address", "name@example.org", isEmail)
	case "hostname":
		return format("host name", "www.example.org", isHostname)
	case "ipv4":
		return format("IPv4 address", "192.0.2.1", isIPv4)
	case "ipv6":
		return format("IPv6 address", "2001:db8::1", isIPv6)
	case "cidr":
		return format("address range", "192.0.2.0/24", isCIDR)
	case "mac":
		return format("MAC address", "00:00:5e:00:53:01", parses(net.ParseMAC))
	case "uuid", "uuid3", "uuid4", "uuid5":
		return format("UUID", "6ba7b810-9dad-41d1-80b4-00c04fd430c8", isUUID)
	case "hexcolor":
		return format("colour", "#ff8800", schema.Matcher(`^#?([0-9a-fA-F]{3}){1,2}$`))
	}
	return nil
}

func parses[T any](parse func(string) (T, error)) func(string) bool {
	return func(text string) bool {
		_, err := parse(text)
		return err == nil
	}
}

var (
	isUUID   = schema.Matcher(`(?i)^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$`)
	isBase64 = schema.Matcher(`^([A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}([A-Za-z0-9+/]{2}|[A-Za-z0-9+/]=|==)$`)
	isClock  = schema.Matcher(`^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[+-]\d\d:\d\d)$`)

	// This is more lenient than the server's net/mail, which would add 200 KB to the program.
	isEmail = schema.Matcher(`(?s)^.+@.+$`)

	// A lone label may have a hyphen only as its second character.
	isLoneLabel  = schema.Matcher(`^[0-9\pS\pL]-?[0-9\pS\pL]*$`)
	isDomainName = schema.Matcher(`^([0-9\pS\pL]([-0-9\pS\pL]*[0-9\pS\pL])?\.)+\pL\pL+$`)
)

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

func isDateTime(text string) bool {
	parts := strings.Split(strings.ToLower(text), "t")
	return len(parts) > 1 && isDate(parts[0]) && isClock(parts[1])
}

func isHostname(text string) bool {
	for label := range strings.SplitSeq(text, ".") {
		if len(label) > 63 {
			return false
		}
	}
	return len(text) <= 255 && (isLoneLabel(text) || isDomainName(text))
}

func isIPv4(text string) bool {
	return sloppy.ParseIPSloppy(text) != nil && strings.Contains(text, ".")
}

func isIPv6(text string) bool { return net.ParseIP(text) != nil && strings.Contains(text, ":") }

func isCIDR(text string) bool {
	_, _, err := sloppy.ParseCIDRSloppy(text)
	return err == nil
}

var durationPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\d+)\s*([A-Za-zµ]+)`)
})

// durationUnits has each unit's short names, and the word with which any longer name begins.
var durationUnits = []struct {
	short, word string
	length      time.Duration
}{
	{" ns ", "nano", time.Nanosecond},
	{" us µs ", "micro", time.Microsecond},
	{" ms ", "milli", time.Millisecond},
	{" s ", "sec", time.Second},
	{" m ", "min", time.Minute},
	{" h hr ", "hour", time.Hour},
	{" d ", "day", 24 * time.Hour},
	{" w wk ", "week", 7 * 24 * time.Hour},
}

// parseDuration reads Go's form or, as the server does, any text with a part such as "3 days" in it.
func parseDuration(text string) (time.Duration, error) {
	total, err := time.ParseDuration(text)
	if err == nil {
		return total, nil
	}
	for _, part := range durationPart().FindAllStringSubmatch(text, -1) {
		count, tooLong := strconv.Atoi(part[1])
		if tooLong != nil {
			return 0, tooLong
		}
		name := strings.ToLower(part[2])
		for _, unit := range durationUnits {
			if strings.Contains(unit.short, " "+name+" ") || strings.HasPrefix(name, unit.word) {
				total += time.Duration(count) * unit.length
				err = nil
			}
		}
	}
	return total, err
}
