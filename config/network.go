package config

import (
	"crypto/x509"
	"fmt"
	"os"

	"qwenaudio/internal/transport"
)

// The way out of this machine.
var (
	HTTPSProxy = &Setting{Name: "HTTPS_PROXY", Aliases: []string{"https_proxy", "ALL_PROXY", "all_proxy"},
		Help: "An `http://`, `https://` or `socks5://` proxy for `https` and `wss` addresses."}
	HTTPProxy = &Setting{Name: "HTTP_PROXY", Aliases: []string{"http_proxy", "ALL_PROXY", "all_proxy"},
		Help: "The same for `http` and `ws` addresses."}
	NoProxy = &Setting{Name: "NO_PROXY", Aliases: []string{"no_proxy"},
		Help: "Hosts to reach directly, besides loopback."}
	CAFile = &Setting{Name: transport.CAFileVariable, kind: certificates,
		Help: "A PEM file of certificate authorities to trust besides the system's."}
	NodeCAFile = &Setting{Name: "NODE_EXTRA_CA_CERTS", kind: path,
		Help: "The same, as the Node edition knows it. Other programs share this name, so a bad file is passed over."}
)

func certificates(value, base string) (string, error) {
	file, err := path(value, base)
	if err == nil {
		err = transport.AddCertificates(x509.NewCertPool(), file)
	}
	if err != nil {
		return "", fmt.Errorf("cannot be used: %w", err)
	}
	return file, nil
}

// Network is the proxies and certificates that the settings name.
func (v Values) Network() transport.Network {
	network := transport.Network{HTTPProxy: v.Get(HTTPProxy), HTTPSProxy: v.Get(HTTPSProxy), NoProxy: v.Get(NoProxy), CAFile: v.Get(CAFile)}
	if network.CAFile == "" {
		network.CAFile = v.Get(NodeCAFile)
	}
	return network
}

// ExportNetwork puts those settings in the environment, where downloads and the installers that we run look for them.
func (v Values) ExportNetwork() {
	network := v.Network()
	for setting, value := range map[*Setting]string{HTTPProxy: network.HTTPProxy, HTTPSProxy: network.HTTPSProxy, NoProxy: network.NoProxy, CAFile: network.CAFile} {
		if value != "" {
			_ = os.Setenv(setting.Name, value) // fails only for a value with a NUL
		} else {
			_ = os.Unsetenv(setting.Name) // an earlier call may have set it
		}
	}
}
