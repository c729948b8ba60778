package doctor

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"

	"qwenaudio/agent/backend"
	"qwenaudio/config"
	"qwenaudio/session/tools/external"
	"qwenaudio/session/tools/external/toolfile"
)

// Backend checks that the chosen agent and the profiles can be run. It starts none, since an agent writes files as it starts.
func Backend(settings *config.Config) (findings []Finding) {
	world := backend.World{Settings: settings.Values, Environment: settings.Environment, Dirs: settings.Dirs}
	if world.Off() {
		return []Finding{okf("tasks are turned off")}
	}
	const seeSetup = "`qwenaudio setup` shows the agents, and `qwenaudio install ID` installs one"
	if _, err := backend.Choose(world, ""); errors.Is(err, backend.ErrNoneChosen) {
		findings = append(findings, notef("%v", err).fix(seeSetup).ownFix())
	}
	for _, agent := range backend.Survey(world) {
		switch {
		case agent.Default && !agent.Ready:
			findings = append(findings, faultf("%s", agent.Problem).fix(seeSetup).ownFix())
		case agent.Profile && !agent.Ready:
			findings = append(findings, notef("%s: %s", agent.Name, agent.Problem).fix(seeSetup).ownFix())
		case agent.Default:
			findings = append(findings, okf("%s is found, in %s mode; `qwenaudio setup --start` tries its sign-in", strings.TrimSpace(agent.Label+" "+agent.Version), agent.Mode))
			for _, note := range agent.Notes {
				findings = append(findings, notef("%s: %s", agent.Label, note))
			}
		}
	}
	return findings
}

// Tools connects to each MCP server that is on, and reads each API's document. It calls no tool.
func Tools(ctx context.Context, settings *config.Config) (findings []Finding) {
	var servers []toolfile.Server
	for _, file := range toolfile.Files(settings.Values) {
		found, err := file.Read()
		if servers = append(servers, found...); err != nil {
			findings = append(findings, faultf("%v", err).fix("correct the file").ownFix())
		}
	}
	servers = slices.DeleteFunc(servers, func(server toolfile.Server) bool { return !server.Enabled && server.Problem == nil })
	if len(servers) == 0 && findings == nil {
		return []Finding{okf("none is on")}
	}
	// A pool keeps what it learns in the runtime directory.
	scratch, err := os.MkdirTemp("", "qwenaudio-doctor")
	if err != nil {
		return append(findings, faultf("%v", err).fix("set TMPDIR to a folder that you can write in"))
	}
	defer os.RemoveAll(scratch)
	pool := external.NewPool(config.Dirs{Runtime: scratch}, slog.New(slog.DiscardHandler))
	defer pool.Close()
	tried := make([]Finding, len(servers))
	var trying sync.WaitGroup
	for i, server := range servers {
		trying.Go(func() {
			tried[i] = tryServer(ctx, pool, server, external.World{Settings: settings.Values, Environment: settings.Environment})
		})
	}
	trying.Wait()
	return append(findings, tried...)
}

func tryServer(ctx context.Context, pool *external.Pool, server toolfile.Server, world external.World) Finding {
	switch probe, err := pool.Open(ctx, server, world); {
	case err != nil:
		return faultf("%s: %v", server.Name, err).fix("correct it in %s, or run `qwenaudio tools disable %s`", server.File.Path, server.Name).ownFix()
	case probe.Problem() != "":
		return faultf("%s: %s", server.Name, probe.Problem()).fix("`qwenaudio tools list %s` shows what it offers; turn off the rest", server.Name)
	default:
		return okf("%s: %d of %d tools on", server.Name, len(server.EnabledTools()), len(probe.List()))
	}
}
