package backend_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"qwenaudio/internal/testkit/agents"
)

// bridgeUser has an OpenClaw whose bridge is the scripted agent, which can then tell its arguments.
func bridgeUser(t *testing.T, env ...string) *user {
	bin := filepath.Join(t.TempDir(), "openclaw")
	u := newUser(t, agents.Scripted(t), append(env, "AGENT_PROTOCOL=openclaw", "OPENCLAW_BIN="+bin, "QWEN_AUDIO_AGENT_BACKEND_FORWARD_ENV=ACP_SCRIPTED")...)
	u.save(bin, "#!/bin/sh\n[ $1 = acp ] || { echo no gateway today; exit 78; }\nexport ARGUMENTS=\"$*.\"\nexec "+u.world.Settings["ACP_COMMAND"])
	return u
}

func TestOpenClawsTokenIsNoArgument(t *testing.T) {
	u := bridgeUser(t, "OPENCLAW_BASE_URL=https://127.0.0.1:9", "OPENCLAW_GATEWAY_TOKEN=its-token")
	file := filepath.Join(u.world.Dirs.Runtime, "backends", "openclaw", "gateway-token")
	u.expect(u.answer("[[env]]"), "ARGUMENTS=acp --url wss://127.0.0.1:9 --token-file "+file+".")
	token, _ := os.ReadFile(file)
	u.expect(string(token), "its-token")
}

func TestOpenClawsGatewayIsStartedOnlyIfNoneIsRunning(t *testing.T) {
	var status atomic.Int32
	status.Store(http.StatusOK)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
	defer gateway.Close()
	u := bridgeUser(t, "OPENCLAW_GATEWAY_PORT="+strings.TrimPrefix(gateway.URL, "http://127.0.0.1:"), "QWEN_AUDIO_AGENT_BACKEND_AGENT=coder")
	s := u.open("")
	u.expect(s.ID()+u.tell(s, "[[env]]", "").said(), "agent:coder:", "ARGUMENTS=acp.")

	u.restart()
	status.Store(http.StatusNotFound)
	_, err := u.tryOpen("")
	u.expectError(err, "gateway stopped (exit status 78)", "no gateway today")
}
