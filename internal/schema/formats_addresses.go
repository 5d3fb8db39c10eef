package schema

import (
	"net/netip"
	"strconv"
	"strings"
)

// parseIP reads an address as servers before 1.36 do, which take zeros before a number.
func parseIP(s string) (netip.Addr, bool) {
	ip, err := netip.ParseAddr(s)
	if parts := strings.SplitN(s, ".", 5); err != nil && len(parts) == 4 {
		for i, part := range parts {
			if len(part) > 1 {
				parts[i] = strings.TrimLeft(part[:len(part)-1], "0") + part[len(part)-1:]
			}
		}
		ip, err = netip.ParseAddr(strings.Join(parts, "."))
	}
	return ip.Unmap(), err == nil && ip.Zone() == ""
}

func parseCIDR(s string) (netip.Prefix, bool) {
	address, length, _ := strings.Cut(s, "/")
	ip, ok := parseIP(address)
	bits, err := strconv.ParseUint(length, 10, 8)
	if ip.Is4() && strings.Contains(address, ":") {
		bits -= 96 // an IPv4 address written as IPv6
	}
	prefix := netip.PrefixFrom(ip, int(bits))
	return prefix, ok && err == nil && prefix.IsValid()
}

// isStrictAddress reports whether an address or range has no leading zeros, no host bits and no IPv4 within IPv6.
func isStrictAddress(s string) bool {
	if prefix, err := netip.ParsePrefix(s); err == nil {
		return prefix == prefix.Masked() && !prefix.Addr().Is4In6()
	}
	ip, err := netip.ParseAddr(s)
	return err == nil && !ip.Is4In6()
}

func isIP(s string) bool {
	_, ok := parseIP(s)
	return ok
}

func isClusterIP(s string) bool { return s == "None" || isIP(s) }

func isEndpointIP(s string) bool {
	ip, ok := parseIP(s)
	return ok && !ip.IsUnspecified() && !ip.IsLoopback() && !ip.IsLinkLocalUnicast() && !ip.IsLinkLocalMulticast()
}

func isCIDR(s string) bool {
	_, ok := parseCIDR(s)
	return ok
}

func isPaddedCIDR(s string) bool { return isCIDR(strings.TrimSpace(s)) }

func isExactCIDR(s string) bool {
	prefix, ok := parseCIDR(s)
	return ok && prefix.Masked().String() == s
}
