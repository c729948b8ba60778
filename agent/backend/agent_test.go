package backend_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"qwenaudio/agent/backend"
	"qwenaudio/internal/testkit/agents"
)

// userWith has these programs, which are never run, and no others.
func userWith(t *testing.T, programs string, env ...string) *user {
	bin := t.TempDir()
	u := newUser(t, env, "PATH="+bin)
	for name := range strings.FieldsSeq(programs) {
		u.save(filepath.Join(bin, name), "")
	}
	return u
}

func (u *user) choose(name string) backend.Agent {
	u.Helper()
	a, err := backend.Choose(u.world, name)
	u.must(err)
	return a
}

func (u *user) refuses(name string, parts ...string) {
	u.Helper()
	_, err := backend.Choose(u.world, name)
	u.expectError(err, parts...)
}

func (u *user) saveProfile(name, content string) {
	u.save(filepath.Join(u.world.Dirs.Data, "agents", name), content)
}

func TestEveryBackendIsFoundByTheNamesThatPeopleSay(t *testing.T) {
	u := userWith(t, "opencode openclaw qodercli qwen kimi hermes codebuddy codex-acp claude-code-acp dsh pi pi-acp mine", "ACP_COMMAND=mine", "ACP_LABEL=My Own")
	var found []string
	for _, name := range []string{"open code", "OPENCLAW", "Qoder", "Qwen Code", "kimi", "Hermes", "code buddy", "codex", "claude-code", "DeepSeek", "pi", "my own"} {
		found = append(found, u.choose(name).Backend)
	}
	u.expect(fmt.Sprint(found), fmt.Sprint(backend.IDs()))
	u.refuses("clippy", `no agent called "clippy"`, "opencode, openclaw")
}

func TestWithNoneChosenThoseFoundAreOffered(t *testing.T) {
	userWith(t, "").refuses("", "None was found", "qwenaudio install opencode")
	u := userWith(t, "qwen codex npm")
	u.refuses("", "Found on this machine: qwen, codex.", "AGENT_PROTOCOL=qwen", "config.env")
	u.refuses("kimi", "qwenaudio install kimi")
	u.expect(fmt.Sprint(backend.Describe(u.world, "codex").Notes), "downloads @agentclientprotocol/codex-acp")

	u.world.Settings["AGENT_PROTOCOL"] = "Kimi"
	if listed := backend.List(u.world); len(listed) != 3 || listed[0].Name != "kimi" || !listed[0].Default || listed[0].Ready {
		t.Errorf("listed %+v", listed)
	}
	u.world.Settings["AGENT_PROTOCOL"] = "None"
	if _, err := backend.Choose(u.world, "qwen"); !errors.Is(err, backend.ErrNoneChosen) || backend.List(u.world) != nil {
		t.Errorf("with tasks off: %v", err)
	}
}

func TestAProgramIsTheOneNamedAndNewEnough(t *testing.T) {
	u := userWith(t, "qwen", "QWEN_CODE_BIN=/no/such")
	u.refuses("qwen", `QWEN_CODE_BIN is "/no/such"`)
	old := filepath.Join(t.TempDir(), "node_modules", "opencode-ai")
	u.save(filepath.Join(old, "package.json"), `{"name": "opencode-ai", "version": "1.2.3"}`)
	u.save(filepath.Join(old, "bin", "opencode"), "")
	u.world.Environment["PATH"] = filepath.Join(old, "bin")
	u.refuses("opencode", "version 1.2.3, and 1.18.0 or later")

	t.Chdir(filepath.Join(old, "bin"))
	u.world.Environment["PATH"] = ":.:../bin"
	u.refuses("opencode", "not installed")
}

func TestTheModeReportedIsTheOneThatApplies(t *testing.T) {
	const key, model = "DASHSCOPE_API_KEY=sk-x", modelKey + "=qwen3.7-max"
	for settings, want := range map[string]string{
		"opencode":                                       "native false",
		"opencode " + askMode:                            "ask false",
		"opencode " + key + " " + model:                  "ask true",
		"opencode " + key + " " + modelKey + "=auto":     "native false",
		"opencode " + key + " " + modelKey + "=mine/own": "native false",
		"opencode " + key + " " + modelKey + "=bailian/some/model " + fullMode:    "full true",
		"openclaw " + key + " " + model:                                           "ask-commands true",
		"openclaw " + key + " " + model + " OPENCLAW_BASE_URL=http://127.0.0.1:9": "native false",
		"openclaw " + askMode:       "native false",
		"qwen " + key + " " + model: "native false",
		"hermes " + askMode:         "native false",
		"pi " + askMode:             "full false",
	} {
		a := userWith(t, "npm opencode qwen hermes pi openclaw", strings.Fields("AGENT_PROTOCOL="+settings)...).agent()
		if got := fmt.Sprint(a.Mode, " ", a.Provisioned); got != want {
			t.Errorf("%s: got %s, want %s", settings, got, want)
		}
	}
	userWith(t, "npm", "AGENT_PROTOCOL=openclaw", model).refuses("", "needs DASHSCOPE_API_KEY")
	userWith(t, "", "AGENT_PROTOCOL=openclaw", model, key).refuses("", "install Node.js")
}

func TestAProfileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const profile = "---\nbackend: Qwen Code\nmodel: m2(openai)\npermissions: Ask\nworkspace: ~/reviews\n---\n\nOnly review.\n\n---\n别改文件。\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(profile)
	u := userWith(t, "qwen", modelKey+"=other")
	for _, content := range []string{profile, "\ufeff" + strings.ReplaceAll(profile, "\n", "\r\n"), wide, "\n" + profile} {
		u.saveProfile("Code-Reviewer.md", content)
		a := u.choose("code reviewer")
		u.expect(fmt.Sprintf("%s|%s|%s|%s|%s|%s|", a.Name, a.Backend, a.Model, a.Mode, a.Workspace, a.Instructions),
			"Code-Reviewer|qwen|m2(openai)|ask|"+u.world.Environment["HOME"]+"/reviews|Only review.\n\n---\n别改文件。|")
	}
	u.saveProfile("qwen.md", "Be brief.")
	u.expect(u.choose("Qwen Code").Instructions, "Be brief.")
}

func TestABadProfileSaysWhatIsWrongAndSparesTheOthers(t *testing.T) {
	u := userWith(t, "qwen")
	for content, want := range map[string]string{
		"Just words.":                               "it needs `backend:`",
		"---\nbackend: qwen\n":                      "no closing ---",
		"---\nbackend=qwen\n---":                    "`key: value`",
		"---\nbackend: qwen\npermission: ask\n---":  `"permission" is not one of`,
		"---\nbackend: qwen\npermissions: all\n---": "must be native, ask or full",
		"---\nbackend: qwen\ncommand: x\n---":       "only with `backend: acp`",
		"---\nversion: 2\nnovelty: 1\n---":          "needs a newer qwenaudio",
		strings.Repeat("x", 70_000):                 "over the limit",
	} {
		u.saveProfile("bad.md", content)
		u.refuses("bad", "bad.md", want)
		if listed := backend.List(u.world); len(listed) != 2 || !listed[0].Ready || !strings.Contains(listed[1].Problem, want) {
			t.Errorf("listed %+v", listed)
		}
	}
}

func TestAnAgentGetsOnlyItsOwnVariables(t *testing.T) {
	t.Setenv("OF_THE_GATEWAY", "hidden")
	u := newUser(t, agents.Scripted(t), "QWEN_AUDIO_AGENT_ACP_FORWARD_ENV=MY_TOKEN, QWEN_*,S2S_API_KEY", "QWEN_AUDIO_AGENT_BACKEND_FORWARD_ENV=EDITOR",
		"MY_TOKEN=shared", "EDITOR=shared", "ACP_OWN=shared", "SSH_AUTH_SOCK=shared",
		"DASHSCOPE_API_KEY=hidden", "OPENCODE_API_KEY=hidden", "AWS_SECRET_ACCESS_KEY=hidden", "QWEN_AUDIO_GATEWAY_ACCESS_TOKEN=hidden", "S2S_API_KEY=hidden")
	if env := u.answer("[[env]]"); strings.Count(env, "=shared") != 4 || strings.Contains(env, "hidden") {
		t.Error(env)
	}
}

func TestTheCommandMayBeSSH(t *testing.T) {
	bin := filepath.Join(t.TempDir(), "my tools")
	u := newUser(t, agents.Scripted(t), "PATH="+bin+":/usr/bin:/bin", "ACP_WORKSPACE=/srv/not here")
	u.save(filepath.Join(bin, "ssh"), "#!/bin/sh\nexport ACP_SAW=\"$#:$*\"\nexec "+u.world.Settings["ACP_COMMAND"])
	u.world.Settings["ACP_COMMAND"], u.world.Settings["ACP_ARGS"] = "ssh -T box 'my agent'", `["--acp", "a b"]`
	u.expect(fmt.Sprint(u.agent().Remote)+u.answer("[[cwd]] [[env]]"), "true/srv/not here", "ACP_SAW=5:-T box my agent --acp a b")

	u.world.Settings["ACP_COMMAND"], u.world.Settings["ACP_ARGS"] = filepath.Join(bin, "ssh"), "box  agent"
	u.expect(u.answer("[[env]]"), "ACP_SAW=2:box agent")
	u.saveProfile("lab.md", "---\ncommand: ssh lab agent\nworkspace: /srv/lab\n---")
	u.world.Settings["AGENT_PROTOCOL"] = "lab"
	u.expect(u.answer("[[cwd]] [[env]]"), "/srv/lab", "ACP_SAW=2:lab agent")

	u.world.Settings["ACP_ARGS"] = "[box]"
	u.refuses("acp", "ACP_ARGS must be a JSON array")
}

func TestTheResumeCommandIsSafeToPaste(t *testing.T) {
	u := userWith(t, "codex codex-acp")
	u.expect(u.choose("codex").ResumeCommand("id; rm x", "/my project"), "cd '/my project' && codex resume 'id; rm x'")
}
