package backend

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"net"
	"net/http"
	"strings"
	"time"

	"qwenaudio/config"
)

// OpenClaw's ACP command is only a bridge to a gateway of its own, which does the work.
const (
	openClawPortVariable = "OPENCLAW_GATEWAY_PORT"
	openClawUsualPort    = "18789"
)

func (a Agent) configureOpenClaw(l *launch) {
	settings := a.world.Settings
	l.env["OPENCLAW_HIDE_BANNER"], l.env["OPENCLAW_SUPPRESS_NOTES"] = "1", "1"
	if address := settings.Get(config.OpenClawURL); address != "" {
		if rest, isHTTP := strings.CutPrefix(address, "http"); isHTTP {
			address = "ws" + rest
		}
		l.argv = append(l.argv, "--url", address)
		file := settings.Get(config.OpenClawTokenFile)
		if token := settings.Get(config.OpenClawToken); token != "" { // anyone can read a process's arguments
			file = a.world.private(openClaw, "gateway-token")
			l.files[file] = token
		}
		if file != "" {
			l.argv = append(l.argv, "--token-file", file)
		}
		return
	}
	if token := settings.Get(config.OpenClawToken); token != "" { // it may have come by its other name
		l.env[config.OpenClawToken.Name] = token
	}
	if a.Provisioned {
		maps.Copy(l.env, a.ownFiles())
		l.files[l.env["OPENCLAW_CONFIG_PATH"]] = encode(a.openClawForBailian())
	}
	l.state, l.prepare = openClaw+" "+l.env["OPENCLAW_STATE_DIR"], (*process).startOpenClawGateway
}

func (a Agent) openClawForBailian() object {
	// Without its tool "process", a command cannot go on after the turn has ended.
	tools := object{"allow": []string{"read", "exec", "write", "edit", "web_fetch"}}
	if a.Mode == askCommandsMode {
		tools["exec"] = object{"mode": "ask"}
	}
	id, off := a.bailianModel(), object{"enabled": false}
	return object{
		"models": object{"catalogRefresh": off, "providers": object{bailian: object{
			"baseUrl": a.bailianURL(), "apiKey": "${" + config.DashScopeKey.Name + "}", "api": "openai-completions",
			"models": []object{{"id": id, "name": id, "contextWindow": bailianContextTokens, "maxTokens": bailianOutputTokens}},
		}}},
		"agents": object{"defaults": object{
			"model": object{"primary": bailian + "/" + id}, "workspace": a.Workspace, "skipBootstrap": true, "heartbeat": object{"every": "0m"},
		}},
		"gateway": object{"mode": "local", "bind": "loopback", "auth": object{"mode": "token"}},
		"logging": object{"file": a.world.private(openClaw, bailian, "openclaw.log")},
		"skills":  object{"load": object{"extraDirs": []string{a.world.path("~/.agents/skills")}}},
		"tools":   tools, "plugins": off, "telemetry": off, "update": object{"checkOnStart": false},
	}
}

// startOpenClawGateway runs one for the life of the process, unless the user's own is running.
func (p *process) startOpenClawGateway() error {
	env := p.launch.env
	if !p.agent.Provisioned && openClawAnswers(p.life, cmp.Or(env[openClawPortVariable], openClawUsualPort)) {
		return nil
	}
	port, err := freePort()
	if err != nil {
		return err
	}
	maps.Copy(env, variables{
		openClawPortVariable: port, config.OpenClawToken.Name: cmp.Or(env[config.OpenClawToken.Name], rand.Text()),
		"OPENCLAW_SKIP_CHANNELS": "1", "OPENCLAW_SKIP_CRON": "1", "OPENCLAW_DISABLE_BONJOUR": "1", "OPENCLAW_NO_RESPAWN": "1", "OPENCLAW_NO_AUTO_UPDATE": "1",
	})
	cmd := p.command([]string{p.agent.program.path, "gateway", "run", "--port", port, "--bind", "loopback"})
	cmd.Stdout = cmd.Stderr
	gateway, err := p.start(cmd)
	if err != nil {
		return err
	}
	go func() {
		how := gateway.Wait()
		p.end(failf(codeExited, "OpenClaw's gateway stopped (%v)%s", how, p.lastWords()))
	}()
	starting, cancel := context.WithTimeout(p.life, p.agent.world.Settings.Millis(config.BackendTimeout))
	defer cancel()
	for !openClawAnswers(starting, port) {
		select {
		case <-time.After(200 * time.Millisecond):
		case <-starting.Done():
			return failf(codeTimeout, "OpenClaw's gateway did not start in time: raise %s%s", config.BackendTimeout.Name, p.lastWords())
		}
	}
	return nil
}

func openClawAnswers(ctx context.Context, port string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://127.0.0.1:"+port+"/readyz", nil)
	if err != nil {
		return false
	}
	request.Close = true
	response, err := (&http.Client{Timeout: 2 * time.Second}).Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

// newOpenClawKey names a session for good, whereas the bridge's own ids die with it.
// After a crash OpenClaw takes up any other session's work unasked, but not a subagent's.
func (a Agent) newOpenClawKey() string {
	return "agent:" + cmp.Or(a.role, "main") + ":subagent:qwenaudio-" + strings.ToLower(rand.Text())
}
