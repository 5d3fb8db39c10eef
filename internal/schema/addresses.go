package schema

import (
	"net/netip"
	"slices"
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

func isIP(s string) bool {
	_, ok := parseIP(s)
	return ok
}

func isEndpointIP(s string) bool {
	ip, ok := parseIP(s)
	return ok && !ip.IsUnspecified() && !ip.IsLoopback() && !ip.IsLinkLocalUnicast() && !ip.IsLinkLocalMulticast()
}

func isCIDR(s string) bool {
	_, ok := parseCIDR(s)
	return ok
}

func isExactCIDR(s string) bool {
	prefix, ok := parseCIDR(s)
	return ok && prefix.Masked().String() == s
}

// plainAddress warns of an address or range that programs read in different ways.
func plainAddress(v Value) {
	text := strings.TrimSpace(v.noted().Text())
	var plain string
	if ip, ok := parseIP(text); ok {
		plain = ip.String()
	} else if prefix, ok := parseCIDR(text); ok {
		plain = prefix.Masked().String()
	}
	// IPv6 has many harmless spellings.
	if plain != "" && plain != text && !strings.Contains(plain, ":") {
		v.Report(Unwise, v.Show()+" is ambiguous, and Kubernetes 1.36 and later refuse it", "write "+strconv.Quote(plain))
	}
}

func isIPv6(v Value) bool { return strings.Contains(v.Text(), ":") }

// oneOfEachFamily takes a list of one or two addresses or ranges.
func oneOfEachFamily(v Value) {
	if items := slices.Collect(v.items()); len(items) == 2 && isIPv6(items[0]) == isIPv6(items[1]) {
		items[1].Report(Conflict, v.Label()+" has two items of one IP family", "keep one for IPv4 and one for IPv6")
	}
}

func exceptionsWithinBlock(block Value) {
	cidr := block.field("cidr")
	whole, _ := parseCIDR(cidr.text())
	for except := range block.field("except").items() {
		if part, _ := parseCIDR(except.text()); !whole.Contains(part.Addr()) || part.Bits() <= whole.Bits() {
			except.Report(Conflict, except.Show()+" is not a part of "+cidr.Show(), `name a smaller range within "cidr"`)
		}
	}
}

func addressesOfSliceType(slice Value) {
	family := slice.field("addressType")
	for endpoint := range slice.field("endpoints").items() {
		for address := range endpoint.field("addresses").items() {
			if !family.is("FQDN") && isIPv6(address) != family.is("IPv6") {
				address.Report(Conflict, address.Show()+" is not an "+family.text()+" address", `correct it, or "addressType"`)
			}
		}
	}
}
