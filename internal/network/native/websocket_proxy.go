package native

import (
	"cmp"
	"net/url"
	"os"
	"strings"
)

// ProxyVariable names the variable whose proxy Python's websockets would use for a URL, or is "".
// The rules are Python's, not Go's: the loopback is not exempt, and all_proxy is not read.
func (Dialer) ProxyVariable(address string) string {
	target, err := url.Parse(address)
	if err != nil {
		return ""
	}
	schemes, port := []string{"ws", "socks", "https", "http"}, "80"
	if target.Scheme == "wss" {
		schemes, port = []string{"wss", "socks", "https"}, "443"
	}
	if _, exempt := proxySetting("no"); bypasses(exempt, target.Hostname(), cmp.Or(target.Port(), port)) {
		return ""
	}
	for _, scheme := range schemes {
		if name, proxy := proxySetting(scheme); proxy != "" {
			return name
		}
	}
	return ""
}

// proxySetting reads SCHEME_proxy. The name in lower case counts if it is set at all, even to nothing.
func proxySetting(scheme string) (name, value string) {
	name = scheme + "_proxy"
	if _, isSet := os.LookupEnv(name); !isSet {
		name = strings.ToUpper(name)
	}
	return name, os.Getenv(name)
}

// bypasses reports whether a no_proxy list has the host or a domain above it, with or without the port.
func bypasses(list, host, port string) bool {
	host = "." + strings.ToLower(host)
	for entry := range strings.SplitSeq(strings.ToLower(list), ",") {
		domain := "." + strings.TrimLeft(strings.TrimSpace(entry), ".")
		if domain != "." && (strings.HasSuffix(host, domain) || strings.HasSuffix(host+":"+port, domain)) {
			return true
		}
	}
	return list == "*"
}
