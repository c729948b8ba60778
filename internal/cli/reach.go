package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/access"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/tunnel"
	"qwenaudio/session"
)

const (
	urlHelp = "use the gateway at `URL`: https://HOST, ssh://HOST/DIR, or local"
	// localURL names the private gateway, for when another is the default.
	localURL = "local"
)

// reach is the way to the gateway at url, or else the one that the settings name, or else the paired one, or else the private one.
func reach(settings *config.Config, url string) (*client.Gateway, error) {
	found, err := findRoute(settings, url)
	return found.gateway, err
}

// gatewayFlags are those of every command that only calls a gateway's routes.
type gatewayFlags struct {
	json bool
	url  string
}

func newGatewayFlags(flags *pflag.FlagSet) *gatewayFlags {
	var f gatewayFlags
	flags.BoolVar(&f.json, "json", false, "print JSON")
	flags.StringVar(&f.url, "url", "", urlHelp)
	return &f
}

func (f *gatewayFlags) open() (*config.Config, *client.Gateway, error) {
	settings, err := openConfig()
	if err != nil {
		return nil, nil, err
	}
	gateway, err := reach(settings, f.url)
	return settings, gateway, err
}

// with runs an action that needs the gateway.
func (f *gatewayFlags) with(run func(context.Context, *client.Gateway, []string) error) action {
	return func(ctx context.Context, operands []string) error {
		_, gateway, err := f.open()
		if err != nil {
			return err
		}
		return run(ctx, gateway, operands)
	}
}

// A route is a gateway, and what can be known of it before it is asked.
type route struct {
	gateway *client.Gateway
	// latest names the last conversation of its directory. It is nil where we have no directory.
	latest func() string
	// hangUp is nil unless there is an ssh to end.
	hangUp func()
}

func findRoute(settings *config.Config, url string) (route, error) {
	if url == localURL {
		return privateRoute(settings), nil
	}
	paired, err := client.Paired(settings.Dirs)
	if err != nil {
		return route{}, err
	}
	switch url = cmp.Or(url, settings.Values.Get(config.GatewayURL), paired.URL); {
	case url == "":
		return privateRoute(settings), nil
	case strings.HasPrefix(url, tunnel.Scheme):
		return sshRoute(settings, url)
	case len(agentFlags(settings)) > 0:
		return route{}, wrongCallf("a gateway behind a URL chooses its own agent and permission mode: leave out those options")
	}
	gateway, err := client.Remote(url, keyFor(url, settings, paired))
	if err != nil {
		return route{}, wrongCall{err}
	}
	gateway.World = ourPlace()
	return route{gateway: gateway}, nil
}

// keyFor withholds a stored key from any gateway but the one that it was stored with.
func keyFor(url string, settings *config.Config, paired client.Pairing) string {
	same := func(other string) bool {
		one, err := access.ParseAddress(url)
		other, _ = access.ParseAddress(other)
		return err == nil && one == other
	}
	usual := settings.Values.Get(config.GatewayURL)
	switch {
	case same(paired.URL):
		return paired.Key
	case usual == "" || same(usual) || settings.Sources[config.ClientToken].Layer == config.EnvironmentLayer:
		return settings.Values.Get(config.ClientToken)
	}
	return ""
}

func privateRoute(settings *config.Config) route {
	world := ourPlace()
	world.Settings, world.Environment = settings.Values, settings.Environment
	gateway := client.Private(settings.Dirs)
	gateway.World = world
	return route{gateway: gateway, latest: func() string { return session.Latest(settings.Dirs.Conversations(), world.WorkingDirectory) }}
}

// ourPlace is a World with none of our settings or keys.
func ourPlace() api.World {
	directory, _ := os.Getwd() // it may have been deleted
	return api.World{TimeZone: timeZone(), Locale: config.Locale(), WorkingDirectory: directory}
}

// agentFlags are the choices of agent that were given as options, by their settings' names.
func agentFlags(settings *config.Config) map[string]string {
	given := map[string]string{}
	for _, setting := range []*config.Setting{config.Backend, config.PermissionMode} {
		if settings.Sources[setting].Layer == config.FlagLayer {
			given[setting.Name] = settings.Values.Get(setting)
		}
	}
	return given
}
