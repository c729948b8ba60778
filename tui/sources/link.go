package sources

import (
	"fmt"
	"net/url"
	"os/exec"
	"runtime"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/api"
	"qwenaudio/internal/proc"
)

// webAddress returns a source's address in visible ASCII, or "" unless it is http(s).
func webAddress(c api.Citation) string {
	address, err := url.Parse(c.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return ""
	}
	var safe strings.Builder
	for _, b := range []byte(address.String()) {
		if b <= ' ' || b >= unicode.MaxASCII {
			fmt.Fprintf(&safe, "%%%02X", b)
		} else {
			safe.WriteByte(b)
		}
	}
	return safe.String()
}

func recollected(c api.Citation) bool { return strings.HasPrefix(c.URL, "qwenaudio:") }

// linked makes label a terminal hyperlink, if the source is on the web.
func linked(c api.Citation, label string) string {
	if address := webAddress(c); address != "" {
		return ansi.SetHyperlink(address) + label + ansi.ResetHyperlink()
	}
	return label
}

// browse hands an address to the desktop, and may wait as long as the browser that it starts.
func browse(address string) error {
	opener := exec.Command("xdg-open", address)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", address)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	exited, err := proc.Detach(opener)
	if err != nil {
		return err
	}
	return <-exited
}
