package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/access"
	"qwenaudio/internal/client"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/tunnel"
)

func remoteCommands() []command {
	return []command{
		{"ssh", "HOST[:DIR]", "Talk with this microphone to the gateway of another machine", sshCommand},
		{"connect", "[LINK]", "Use the gateway that a pairing link names from now on", connectCommand},
		{"disconnect", "", "Forget that gateway and its key", disconnectCommand},
	}
}

// A pairingReport is the JSON of connect and disconnect.
type pairingReport struct {
	Connected bool   `json:"connected"`
	URL       string `json:"url,omitempty"`
}

func connectCommand(flags *pflag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print JSON")
	return func(ctx context.Context, operands []string) error {
		if len(operands) > 1 {
			return wrongCallf("give one link, in quotes")
		}
		settings, err := openConfig()
		if err != nil {
			return err
		}
		text := strings.Join(operands, "")
		if text == "" || text == "-" {
			if text, err = readValue("Link"); err != nil {
				return err
			}
		}
		link, err := checkLink(ctx, settings, strings.TrimSpace(text))
		if err != nil {
			return err
		}
		if err := client.Pair(settings.Dirs, link.URL, link.Key); err != nil {
			return err
		}
		if usual := settings.Values.Get(config.GatewayURL); usual != "" && usual != link.URL {
			complain(fmt.Sprintf("%s in %s names another gateway, and comes first: unset it", config.GatewayURL.Name, settings.Sources[config.GatewayURL]))
		}
		if *asJSON {
			return printJSON(pairingReport{true, link.URL})
		}
		_, err = fmt.Println(lang.Sprintf("Connected to %s. qwenaudio uses it until `qwenaudio disconnect`.", plain.Line(link.URL)))
		return err
	}
}

// checkLink tries a pairing link, or an ssh URL, which needs no key.
func checkLink(ctx context.Context, settings *config.Config, text string) (link access.Link, err error) {
	if strings.HasPrefix(text, tunnel.Scheme) {
		_, err := sshRoute(settings, text)
		return access.Link{URL: text}, err
	}
	if link, err = access.ParseLink(text); err != nil {
		return link, wrongCall{err}
	}
	gateway, err := client.Remote(link.URL, link.Key)
	if err != nil {
		return link, wrongCall{err}
	}
	switch health, err := gateway.Health(ctx); {
	case client.Status(err) == http.StatusUnauthorized:
		return link, errors.New("the gateway refused the link's key: make another there with `qwenaudio gateway pair`")
	case err != nil:
		return link, err
	case health.InstanceID == "":
		return link, fmt.Errorf("what answers at %s is not a gateway", link.URL)
	case health.Details == nil:
		return link, errors.New("the key did not reach the gateway: its proxy must pass on the Authorization header")
	}
	return link, nil
}

func disconnectCommand(flags *pflag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print JSON")
	return func(context.Context, []string) error {
		dirs, err := config.FindDirs()
		if err != nil {
			return err
		}
		switch was, err := client.Unpair(dirs); {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(pairingReport{})
		case was:
			lang.Printf("Disconnected. A key stays valid there until `qwenaudio gateway revoke`.\n")
		default:
			lang.Printf("No gateway was connected.\n")
		}
		return nil
	}
}
