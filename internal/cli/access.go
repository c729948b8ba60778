package cli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/access"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
)

func accessCommands() []command {
	return []command{
		{"gateway pair", "", "Make a key for another device, and print its link", pairCommand},
		{"gateway devices", "", "List the paired devices", pairedCommand},
		{"gateway revoke", "DEVICE", "Revoke a device's key, and disconnect it", revokeCommand},
	}
}

func sayWhoIsAdmitted(settings *config.Config, trustLoopback bool) {
	if trustLoopback {
		lang.Printf("Any program on this machine may use that port with no token.\n")
	} else if settings.Values.Get(config.AccessToken) == "" {
		lang.Printf("That port admits only paired devices; qwenaudio on this machine needs no token.\n"+
			"To pair one, run `qwenaudio gateway pair`, or set %s and restart.\n", config.AccessToken.Name)
	}
}

// withOwnGateway runs an action on this machine's gateway, whichever one the settings name: only its private socket manages keys.
func withOwnGateway(run func(context.Context, *config.Config, *client.Gateway, []string) error) action {
	return func(ctx context.Context, operands []string) error {
		settings, err := openConfig()
		if err != nil {
			return err
		}
		return run(ctx, settings, client.Private(settings.Dirs), operands)
	}
}

func pairCommand(flags *pflag.FlagSet) action {
	name := flags.String("name", "", "call the device `NAME`")
	endpoint := flags.String("endpoint", "", "the `URL` by which the device will reach this gateway")
	asJSON := flags.Bool("json", false, "print JSON")
	return withOwnGateway(func(ctx context.Context, settings *config.Config, gateway *client.Gateway, _ []string) error {
		listening := ""
		if health, err := gateway.Health(ctx); err == nil {
			listening = health.Origin
		}
		address, advice, err := pairingAddress(settings.Values, *endpoint, listening)
		if err != nil {
			return err
		}
		var device api.Device
		if err := gateway.Call(ctx, http.MethodPost, api.DevicesPath, api.Device{Name: *name}, &device); err != nil {
			return err
		}
		link := access.Link{URL: address, Key: device.Key}.String()
		if *asJSON {
			err = printJSON(struct {
				api.Device
				Link string `json:"link"`
			}{device, link})
		} else {
			lang.Fprintf(os.Stderr, "Paired %s. Its key is in this link, which is shown only now. On that device, run `qwenaudio connect` with it.\n", plain.Line(device.Name))
			_, err = fmt.Println(link)
		}
		if advice != "" {
			fmt.Fprintln(os.Stderr, lang.Text(advice))
		}
		if listening == "" {
			lang.Fprintf(os.Stderr, "The gateway's port is not open yet: run `qwenaudio gateway`, or `qwenaudio gateway install`.\n")
		}
		return err
	})
}

// pairingAddress is the endpoint given, or else the first that is allowed, or else where the gateway listens or will.
func pairingAddress(settings config.Values, endpoint, listening string) (address, advice string, err error) {
	allowed, _ := access.ParseOrigins(settings.Get(config.AllowedOrigins))
	if endpoint == "" && len(allowed) > 0 {
		return allowed[0].String(), "", nil
	}
	host := settings.Get(config.Host)
	if net.ParseIP(host).IsUnspecified() {
		host = config.Host.Default
	}
	address, err = access.ParseAddress(cmp.Or(endpoint, listening, "http://"+net.JoinHostPort(host, settings.Get(config.Port))))
	if err != nil {
		return "", "", wrongCallf("--endpoint must be a URL such as https://desk.example.org")
	}
	parsed, _ := url.Parse(address) // it has just been written
	switch origin := (&url.URL{Scheme: parsed.Scheme, Host: parsed.Host}); {
	case !access.Confidential(origin):
		return "", "", wrongCallf("the key would cross the network in clear to %s: give your TLS proxy's https address as --endpoint", origin)
	case origin.Scheme == "http":
		advice = "That address works only on this machine. For another, give your TLS proxy's as --endpoint, or use `qwenaudio ssh`, which needs no key."
	case !allowed.Lists(origin):
		advice = fmt.Sprintf("Add %s to %s and restart the gateway, or it will refuse that name.", origin, config.AllowedOrigins.Name)
	}
	return address, advice, nil
}

func pairedCommand(flags *pflag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print JSON")
	return withOwnGateway(func(ctx context.Context, _ *config.Config, gateway *client.Gateway, _ []string) error {
		var list api.DeviceList
		switch err := gateway.Call(ctx, http.MethodGet, api.DevicesPath, nil, &list); {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(list)
		case len(list.Devices) == 0:
			lang.Fprintf(os.Stderr, "No device is paired. `qwenaudio gateway pair` makes a key for one.\n")
			return nil
		}
		rows := [][]string{headings("ID", "NAME", "PAIRED", "CONNECTIONS")}
		for _, device := range list.Devices {
			rows = append(rows, []string{device.ID, device.Name, time.UnixMilli(device.CreatedAt).Format(time.DateTime), strconv.Itoa(device.Connections)})
		}
		return printTable(os.Stdout, rows)
	})
}

func revokeCommand(flags *pflag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print JSON")
	return withOwnGateway(func(ctx context.Context, _ *config.Config, gateway *client.Gateway, names []string) error {
		if len(names) != 1 || names[0] == "" {
			return wrongCallf("give one device's id or name: `qwenaudio gateway devices` lists them")
		}
		var device api.Device
		path := api.DevicesPath + "/" + strings.ReplaceAll(url.PathEscape(names[0]), ".", "%2E") // ".." is a name like any other
		switch err := gateway.Call(ctx, http.MethodDelete, path, nil, &device); {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(device)
		}
		lang.Printf("Revoked the key of %s.\n", plain.Line(device.Name))
		return nil
	})
}
