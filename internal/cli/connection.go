package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/session"
)

// connectionFlags choose a gateway and a conversation.
type connectionFlags struct {
	session  string
	resume   bool
	url      string
	settings settingFlags
}

func (f *connectionFlags) define(flags *pflag.FlagSet) {
	flags.StringVar(&f.session, "session", "", "go on with, or begin, the conversation `ID`")
	flags.BoolVarP(&f.resume, "continue", "c", false, "go on with the last conversation of this directory")
	flags.StringVar(&f.url, "url", "", urlHelp)
	f.settings.addBackend(flags)
}

// A connection is all that is needed to join a conversation.
type connection struct {
	route
	sessionID string
	hello     api.Hello
	url       string // as --url gave it
}

func (f *connectionFlags) resolve(settings *config.Config) (connection, error) {
	if err := f.settings.apply(settings); err != nil {
		return connection{}, err
	}
	if f.resume && f.session != "" {
		return connection{}, wrongCallf("give either --continue or --session")
	}
	found, err := findRoute(settings, f.url)
	if err != nil {
		return connection{}, err
	}
	c := connection{
		route:     found,
		url:       f.url,
		sessionID: cmp.Or(f.session, settings.Values.Get(config.SessionID)),
		hello:     api.Hello{ClientType: "cli", ClientInstanceID: uuid.NewString(), World: found.gateway.World, PushToTalk: true, BinaryAudio: true},
	}
	if f.resume {
		if found.latest == nil {
			return c, wrongCallf("--continue works only with the private gateway or over ssh: use --session")
		}
		c.sessionID = found.latest()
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
