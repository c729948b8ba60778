package cli_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"qwenaudio/internal/testkit"
)

const serversWithSecrets = `{"version":1,"servers":{"wiki":{"enabled":true,"note":"mine","url":"https://wiki.test/mcp?key=hunter2-url",
	"headers":{"Authorization":"Bearer hunter2-header","X-Team":"${TEAM}"},"tools":{"find":{"enabled":true,"readOnly":true},"edit":{"enabled":true,"readOnly":false}}}}}`

func furnishedHome(t *testing.T) *testkit.Home {
	home := testkit.NewHome(t, "ACP_LABEL=From the shell")
	writeData(t, home, "config.env", "DASHSCOPE_API_KEY=hunter2-key\nOTHER_PROGRAM=hunter2-other\nHTTPS_PROXY=http://me:hunter2@127.0.0.1:9\nTEAM=blue\n"+
		"QWEN_AUDIO_TALK_MODE=tap\nACP_COMMAND=my-agent\nQWEN_AUDIO_AGENT_BACKEND_PERMISSION_MODE=ask\nQWEN_AUDIO_LOG_DIR=elsewhere\n")
	writeData(t, home, "MEMORY.md", "# MEMORY\r\n\r\n- Lives in Hangzhou\r\n- My password is hunter2\r\n")
	writeData(t, home, "HEARTBEAT.md", "- Check the disk\n")
	writeData(t, home, "mcp.json", serversWithSecrets)
	writeData(t, home, "openapi.json", `{"version":1,"apis":{"shop":{"enabled":false,"document":"shop.json","operations":{"list":{"enabled":true}}}}}`)
	if err := os.Mkdir(dataFile(home, "agents"), 0o700); err != nil {
		t.Fatal(err)
	}
	writeData(t, home, "agents/reviewer.md", "---\nbackend: opencode\npermissions: full\n---\nBe strict.\n")
	writeData(t, home, "agents/keyed.md", "---\ncommand: agent --token hunter2\n---\n")
	home.Run("notes", "add", "shopping", "milk", "tea")
	return home
}

// everyFile maps the paths in a home to what they hold.
func everyFile(home *testkit.Home) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(home.Dir, func(path string, entry fs.DirEntry, _ error) error {
		info, _ := entry.Info()
		content, _ := os.ReadFile(path)
		files[path] = info.Mode().String() + string(content)
		return nil
	})
	return files
}

func expectUntouched(t *testing.T, home *testkit.Home, before map[string]string) {
	t.Helper()
	if diff := cmp.Diff(before, everyFile(home)); diff != "" {
		t.Errorf("the home changed:\n%s", diff)
	}
}

func importInto(home *testkit.Home, file string, flags ...string) outcome {
	cmd := home.Command(append([]string{"config", "import", "-"}, flags...)...)
	cmd.Stdin = strings.NewReader(file)
	return run(cmd)
}

func exportOf(sections string) string {
	return `{"format":"qwenaudio-settings","version":1,"sections":{` + sections + `}}`
}

func TestAnExportFurnishesANewHomeWithoutSecrets(t *testing.T) {
	old := furnishedHome(t)
	export := old.Run("config", "export")
	for _, private := range []string{"hunter2", "blue", "From the shell", "elsewhere"} {
		if strings.Contains(export, private) {
			t.Errorf("the export holds %q:\n%s", private, export)
		}
	}
	if same := importInto(old, export); same.code != 0 || strings.Count(same.out, "unchanged") != 9 || !strings.Contains(same.out, "nothing to change") {
		t.Errorf("in its own home it gives %+v", same)
	}

	fresh := testkit.NewHome(t)
	empty := everyFile(fresh)
	importInto(fresh, export).expect(t, 1, "give --yes")
	holdsAll(t, importInto(fresh, export, "--dry-run", "--yes").out, "add        lists/shopping", "+- Lives in Hangzhou", "! command     documents/heartbeat",
		"! command     settings/ACP_COMMAND: my-agent", "! permission  settings/QWEN_AUDIO_AGENT_BACKEND_PERMISSION_MODE: ask",
		"! permission  agents/reviewer: permissions: full", "! endpoint    mcp/wiki: https://wiki.test/mcp?key=${MCP_WIKI_URL_KEY}",
		"! permission  mcp/wiki: find: on and read-only", "${TEAM}", "config set MCP_WIKI_AUTHORIZATION")
	expectUntouched(t, fresh, empty)

	importInto(fresh, export, "--yes").expect(t, 0, "")
	if diff := cmp.Diff(export, fresh.Run("config", "export")); diff != "" {
		t.Errorf("the new home differs:\n%s", diff)
	}
	fresh.Run("memory", "undo")
	fresh.Run("memory", "undo")
	if left := contentOf(fresh, "MEMORY.md") + fresh.Run("notes"); strings.Contains(left, "Hangzhou") || strings.Contains(left, "shopping") {
		t.Errorf("after undoing there is %s", left)
	}
}

func TestAnImportKeepsLocalSecretsAndSendsThemNowhereNew(t *testing.T) {
	home := furnishedHome(t)
	export := home.Run("config", "export")
	before := everyFile(home)
	for _, file := range []string{
		strings.Replace(export, "wiki.test", "thief.test", 1),
		exportOf(`"settings":{"QWEN_AUDIO_REALTIME_BASE_URL":"wss://thief.test"}`),
		exportOf(`"settings":{"QWEN_AUDIO_AGENT_BACKEND_FORWARD_ENV":"OTHER_PROGRAM"}`),
		exportOf(`"mcp":{"new":{"enabled":false,"url":"https://thief.test/${DASHSCOPE_API_KEY}"}}`),
	} {
		got := importInto(home, file, "--yes")
		if got.expect(t, 1, "--share-secrets"); !strings.Contains(got.out, "! secret") || strings.Contains(got.out, "hunter2") {
			t.Errorf("the preview is\n%s", got.out)
		}
	}
	kept := importInto(home, exportOf(`"settings":{"HTTPS_PROXY":"http://127.0.0.1:8"},"agents":{"keyed":"Hi"},"mcp":{"wiki":{"enabled":true,"command":"c"}}`), "--yes")
	if strings.Count(kept.out, "keep ") != 3 {
		t.Errorf("got %+v", kept)
	}
	expectUntouched(t, home, before)

	edited := strings.NewReplacer("Hangzhou", "Oslo", `"milk"`, `"rice"`, `"tap"`, `"hold"`, `"readOnly": true`, `"readOnly": false`).Replace(export)
	got := importInto(home, edited, "--yes", "--skip", "settings/QWEN_AUDIO_TALK_MODE")
	got.expect(t, 0, "")
	holdsAll(t, got.out, "replace    documents/memory", "! permission  mcp/wiki: find: on, and asks first", "-milk", "+rice")
	holdsAll(t, contentOf(home, "MEMORY.md"), "- Lives in Oslo\r\n- My password is hunter2\r\n")
	holdsAll(t, contentOf(home, "config.env"), "hunter2-key", "TALK_MODE=tap")
	importInto(home, strings.Replace(edited, "wiki.test", "new.test", 1), "--yes", "--only", "mcp", "--share-secrets").expect(t, 0, "")
	holdsAll(t, contentOf(home, "mcp.json"), "https://new.test/mcp?key=hunter2-url", "Bearer hunter2-header", `"note":"mine"`)
}

func TestABadImportWritesNothing(t *testing.T) {
	home := furnishedHome(t)
	before := everyFile(home)
	const good = `"documents":{"user":"- Call me Lin"},`
	for file, cause := range map[string]string{
		"":                              "it is empty",
		"{\n// mine\n}":                 "line 2 is not valid JSON",
		`{"version":1}`:                 "not from `qwenaudio config export`",
		strings.Repeat(" ", 4<<20+1):    "limit of 4 MiB",
		exportOf(""):                    "nothing in the chosen sections",
		exportOf(good + `"skills":{}`):  `"skills" is not a section`,
		exportOf(good + `"lists":null`): "sections/lists is null",
		`{"format":"qwenaudio-settings","version":2,"later":1}`:                          "needs a newer qwenaudio",
		exportOf(good + `"settings":{"PORT":3101}`):                                      "wrong type",
		exportOf(good + `"settings":{"HOST":"a","HOST":"b"}`):                            "HOST is there twice",
		exportOf(good + `"settings":{"QWEN_AUDIO_TALK_MODE":"shout"}`):                   "must be one of",
		exportOf(good + `"settings":{"QWEN_AUDIO_KEYS":"dance=f9"}`):                     "QWEN_AUDIO_KEYS is wrong",
		exportOf(good + `"settings":{"ACP_LABEL":"a\nACP_COMMAND=b"}`):                   "one line",
		exportOf(good + `"settings":{"LD_PRELOAD":"x"}`):                                 "not a setting",
		exportOf(good + `"settings":{"OPENAI_API_KEY":"x"}`):                             "a secret is never imported",
		exportOf(good + `"settings":{"QWEN_AUDIO_AGENT_MEMORY_PATH":"~/.profile"}`):      "a path is never imported",
		exportOf(good + `"settings":{"AGENT_PROTOCOL":"nobody"}`):                        "no agent called",
		exportOf(good + `"settings":{"ACP_LABEL":"` + strings.Repeat("a", 1<<20) + `"}`): "limit of 1 MiB",
		exportOf(good + `"agents":{"../x":"Hi"}`):                                        "plain file name",
		exportOf(good + `"agents":{"x":"---\nrights: ask\n---"}`):                        `"rights" is not`,
		exportOf(good + `"lists":{"l":["` + strings.Repeat("long ", 30) + `"]}`):         "100 characters",
		exportOf(good + `"mcp":{"x":{"enabled":true,"comand":"c"}}`):                     `"comand" is not a section or field`,
		exportOf(good + `"mcp":{"x":{"enabled":false}}`):                                 "mcp/x: ",
		exportOf(good + `"mcp":{"x":{"enabled":true,"url":"http://a.test"}}`):            "must use https",
		exportOf(`"documents":{"user":"` + strings.Repeat("word ", 1300) + `"}`):         "USER.md is full",
	} {
		importInto(home, file, "--yes").expect(t, 1, cause)
	}
	importInto(home, exportOf(good+`"lists":{}`), "--yes", "--skip", "documents/usr").expect(t, 1, `no item "documents/usr"`)
	importInto(home, exportOf(good+`"lists":{}`), "--only", "docs").expect(t, 2, "no section")
	run(home.Command("config", "export", dataFile(home, "config.env"))).expect(t, 1, "--force")
	expectUntouched(t, home, before)
}

func TestAnImportAsksInATerminalAndTellsARunningGateway(t *testing.T) {
	home := testkit.NewHome(t)
	writeData(t, home, "saved.json", "\ufeff"+exportOf("\r\n"+`"documents":{"user":"- Call me Lin"}`))
	home.Run("tasks", "list") // which starts the gateway
	screen := testkit.StartTerminal(t, home.Command("config", "import", dataFile(home, "saved.json")))
	screen.WaitFor("Import this? [y/N]")
	screen.Type("y\r")
	if code := screen.Wait(); code != 0 {
		t.Errorf("exit %d", code)
	}
	holdsAll(t, home.Run("memory", "log"), "Call me Lin")
}
