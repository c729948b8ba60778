package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/session"
)

// connectionFlags choose a gateway and a conversation.
type connectionFlags struct {
	session  string
	resume   bool
	settings settingFlags
}

func (f *connectionFlags) define(flags *pflag.FlagSet) {
	flags.StringVar(&f.session, "session", "", "go on with, or begin, the conversation `ID`")
	flags.BoolVarP(&f.resume, "continue", "c", false, "go on with the last conversation of this directory")
	f.settings.add(flags, config.GatewayURL, "url", urlHelp)
	f.settings.addBackend(flags)
}

const urlHelp = "use the gateway at `URL` instead of the private one"

// reach is the way to the gateway at url, or else the one that the settings name, or else the private one.
func reach(settings *config.Config, url string) (*client.Gateway, error) {
	directory, _ := os.Getwd() // it may have been deleted
	world := api.World{TimeZone: timeZone(), Locale: config.Locale(), WorkingDirectory: directory}
	if url = cmp.Or(url, settings.Values.Get(config.GatewayURL)); url != "" {
		gateway, err := client.Remote(url, settings.Values.Get(config.ClientToken))
		if err != nil {
			return nil, wrongCall{err}
		}
		gateway.World = world // and none of our keys
		return gateway, nil
	}
	world.Settings, world.Environment = settings.Values, settings.Environment
	gateway := client.Private(settings.Dirs)
	gateway.World = world
	return gateway, nil
}

// A connection is all that is needed to join a conversation.
type connection struct {
	gateway   *client.Gateway
	sessionID string
	hello     api.Hello
}

func (f *connectionFlags) resolve(settings *config.Config) (connection, error) {
	if err := f.settings.apply(settings); err != nil {
		return connection{}, err
	}
	gateway, err := reach(settings, "")
	if err != nil {
		return connection{}, err
	}
	c := connection{
		gateway:   gateway,
		sessionID: cmp.Or(f.session, settings.Values.Get(config.SessionID)),
		hello:     api.Hello{ClientType: "cli", ClientInstanceID: uuid.NewString(), World: gateway.World, PushToTalk: true, BinaryAudio: true},
	}
	switch {
	case f.resume && f.session != "":
		return c, wrongCallf("give either --continue or --session")
	case f.resume && !c.gateway.IsPrivate():
		return c, wrongCallf("--continue works only with the private gateway: use --session")
	case f.resume:
		c.sessionID = session.Latest(settings.Dirs.Conversations(), gateway.World.WorkingDirectory)
	}
	c.sessionID = cmp.Or(c.sessionID, newSessionID())
	if err := session.CheckID(c.sessionID); err != nil {
		return c, wrongCall{err}
	}
	return c, nil
}

func newSessionID() string { return "voice-" + strings.ReplaceAll(uuid.NewString(), "-", "") }

// timeZone is the name of our zone, which Go's time package does not tell; empty if the system does not either.
func timeZone() string {
	name, set := os.LookupEnv("TZ")
	if !set {
		name, _ = os.Readlink("/etc/localtime")
	}
	if _, inTables, ok := strings.Cut(name, "zoneinfo/"); ok {
		return inTables
	}
	return strings.TrimPrefix(name, ":")
}
