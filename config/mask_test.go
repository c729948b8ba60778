package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestASecretInTheWrongPlaceIsNotShown(t *testing.T) {
	for _, line := range []string{
		"DASHSCOPE_APIKEY=hunter2",
		"ACP_COMMAND=API_KEY=hunter2 agent",
		"ACP_COMMAND=sshpass -p hunter2 ssh host agent",
		`ACP_ARGS=["--api-key", "hunter2"]`,
		"ACP_ARGS=--token=hunter2",
		"ACP_ARGS=acp hunter2aaaabbbbccccdddd",
		`QWEN_AUDIO_NOTIFY_COMMAND=curl -H "X-Gotify: hunter2" -d @-`,
		"QWEN_AUDIO_NOTIFY_COMMAND=curl -d @- https://push.example/hunter2",
		"QWEN_AUDIO_REALTIME_PROVIDER=sk-hunter2aaaabbbb",
		"QWEN_AUDIO_REALTIME_MODEL=sk-hunter2aaaabbbb",
		"QWEN_AUDIO_REALTIME_MODEL=flash DASHSCOPE_API_KEY=sk-hunter2aaaabbbb",
		"PORT=3101 DASHSCOPE_API_KEY=hunter2",
		"QWEN_AUDIO_REALTIME_BASE_URL=ws://127.0.0.1\nQWEN_AUDIO_REALTIME_URL=token: hunter2",
		"QWEN_AUDIO_WEB_SEARCH_MCP_URL=https://mcp.example/s/hunter2aaaabbbbccccdddd/mcp",
	} {
		dirs := home(t, line+"\n")
		settings := Load(dirs, "")
		if shown := fmt.Sprint(settings.Explain(""), settings.Problems, settings.Warnings, settings.Idle()); strings.Contains(shown, "hunter2") {
			t.Errorf("the secret of %q shows", line)
		}
	}
	for _, key := range []string{"sk-hunter2aaaabbbb", "DASHSCOPE_API_KEY:hunter2"} {
		if _, _, err := Prepare(key, "x", ""); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q for a key gives %v", key, err)
		}
	}
	for _, line := range []string{"ssh host opencode acp", `["/srv/agent.mjs","--acp"]`, "notify-send qwenaudio"} {
		if shown := ACPCommand.Mask(line); shown != line {
			t.Errorf("%q is shown as %q", line, shown)
		}
	}
}

func TestOtherProgramsVariablesAreLeftInPeace(t *testing.T) {
	theirs := "CF_TOKEN=x\nTF_TOKEN=x\nMCP_COMMAND=x\nMCP_ARGS=x\nQWEN_API_KEY=x\nQWEN_MODEL=x\nLOG_LEVEL=x\nFTP_PROXY=x\nOPENAI_BASE_URL=x\n"
	if settings := Load(home(t, theirs), ""); settings.Warnings != nil || settings.Idle() != nil {
		t.Errorf("they get %v and %v", settings.Warnings, settings.Idle())
	}
	ours := "HF_TOKEM=x\nACP_COMAND=x\nAGENT_PROTOKOL=x\nQWEN_AUDIO_PORT=1\nLOCAL_LLM_MODEL=x\nDEEPSEEK_HARNESS_ACP_BIN=x\n"
	if idle := Load(home(t, ours), "").Idle(); len(idle) != 6 {
		t.Errorf("only these are listed: %v", idle)
	}
}
