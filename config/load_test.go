package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// home has this config.env, and no settings in the environment.
func home(t *testing.T, content string) Dirs {
	t.Helper()
	for setting := range All {
		for _, name := range append([]string{setting.Name}, setting.Aliases...) {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
	dirs := Dirs{Runtime: t.TempDir(), Data: t.TempDir()}
	write(t, dirs.File(), content)
	return dirs
}

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	const clean = "DASHSCOPE_API_KEY=a$HOME${b}\\c\nQWEN_AUDIO_INPUT_DEVICE=麦克风 2\n"
	utf16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return encoded
	}
	for name, content := range map[string]string{
		"clean":         clean,
		"CRLF":          strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":           "\ufeff" + clean,
		"UTF-16 LE":     utf16(unicode.LittleEndian),
		"UTF-16 BE":     utf16(unicode.BigEndian),
		"export":        "export DASHSCOPE_API_KEY = a$HOME${b}\\c # mine\n\texport QWEN_AUDIO_INPUT_DEVICE=麦克风 2",
		"quotes":        "DASHSCOPE_API_KEY=\"a$HOME${b}\\c\" # mine\nQWEN_AUDIO_INPUT_DEVICE='麦克风 2'\n",
		"duplicates":    "DASHSCOPE_API_KEY=old\n" + clean,
		"a stray line":  "some words\n" + clean,
		"a long quote":  "OTHER=`one\ntwo=x`\n" + clean,
		"comment and =": "# PORT=x\n" + clean,
	} {
		config := Load(home(t, content), "")
		if key, device := config.Values.Get(DashScopeKey), config.Values.Get(InputDevice); key != `a$HOME${b}\c` || device != "麦克风 2" || config.Err() != nil {
			t.Errorf("%s: key %q, device %q, error %v", name, key, device, config.Err())
		}
	}
}

func TestTheHighestLayerDecidesEvenWhenEmpty(t *testing.T) {
	dirs := home(t, "HOST=config\nPORT=1\nQWEN_AUDIO_INPUT_DEVICE=config\nQWEN_AUDIO_OUTPUT_DEVICE=config\nQWEN_AUDIO_LOCAL_MODELS=config\n")
	checkout := t.TempDir()
	write(t, filepath.Join(checkout, ".env"), "HOST=env\nQWEN_AUDIO_INPUT_DEVICE=env\nQWEN_AUDIO_OUTPUT_DEVICE=env\n")
	write(t, filepath.Join(checkout, ".env.local"), "HOST=local\nQWEN_AUDIO_INPUT_DEVICE=local\nPORT=\n")
	t.Setenv("HOST", "process")
	values := Load(dirs, checkout).Values
	for setting, want := range map[*Setting]string{Host: "process", InputDevice: "local", OutputDevice: "env", LocalModels: "config", Port: "3101"} {
		if got := values.Get(setting); got != want {
			t.Errorf("%s = %q, want %q", setting.Name, got, want)
		}
	}
}

func TestABadValueNamesItsKeyFileAndLine(t *testing.T) {
	dirs := home(t, "OTHER='one\ntwo'\n\nPORT=http\nQWEN_AUDIO_AGENT_ACCESS_TOKEN=hunter2\nHOST=“here”\nQWEN_AUDIO_INPUT_DEVICE=\"USB\nDASHSCOPE_API_KEY=hunter2\nX=\"y\"\n")
	config := Load(dirs, "")
	message := config.Err().Error()
	for _, want := range []string{
		"PORT in " + dirs.File() + " line 4 must be a port number",
		"QWEN_AUDIO_AGENT_ACCESS_TOKEN in " + dirs.File() + " line 5 must have 24",
		"line 6 has curly quotes",
		"line 7 opens a quote",
	} {
		if !strings.Contains(message, want) {
			t.Errorf("%q is missing from:\n%s", want, message)
		}
	}
	if strings.Contains(message, "hunter2") || config.Values.Get(Port) != "3101" {
		t.Errorf("port %s after:\n%s", config.Values.Get(Port), message)
	}
}

func TestTheVoiceIsLocalUntilAKeyIsSet(t *testing.T) {
	for content, want := range map[string]string{
		"":                    Local,
		"DASHSCOPE_API_KEY=k": DashScope,
		"DASHSCOPE_API_KEY=k\nQWEN_AUDIO_REALTIME_PROVIDER=LOCAL": Local,
		"QWEN_AUDIO_REALTIME_PROVIDER=s2s":                        SpeechToSpeech,
	} {
		if got := Load(home(t, content), "").Values.Provider(); got != want {
			t.Errorf("%q gives %s, want %s", content, got, want)
		}
	}
}

func TestARelativePathStartsAtItsFile(t *testing.T) {
	dirs := home(t, "QWEN_AUDIO_AGENT_FRONTEND_MEMORY_PATH=notes/M.md\nQWEN_AUDIO_LOCAL_ASR_MODEL=openai/whisper-base")
	values := Load(dirs, "").Values
	if values.Get(MemoryPath) != filepath.Join(dirs.Data, "notes/M.md") || values.Get(LocalRecognizer) != "openai/whisper-base" {
		t.Errorf("got %v", values)
	}
}

func TestDirectories(t *testing.T) {
	for _, test := range []struct{ config, xdg, data, wantRuntime, wantData string }{
		{"", "", "", "/h/.config/qwaudio", "/h/.config/qwaudio"},
		{"", "/x", "/d", "/x/qwaudio", "/d"},
		{"/c", "/x", "", "/c", "/c"},
	} {
		t.Setenv("HOME", "/h")
		t.Setenv("QWAUDIO_CONFIG_DIR", test.config)
		t.Setenv("XDG_CONFIG_HOME", test.xdg)
		t.Setenv("QWAUDIO_DATA_DIR", test.data)
		if dirs, err := FindDirs(); err != nil || dirs != (Dirs{test.wantRuntime, test.wantData}) {
			t.Errorf("%+v gives %+v, %v", test, dirs, err)
		}
	}
}

func TestTheUsersFilesAreCreatedOnceAndKeptPrivate(t *testing.T) {
	config := Load(home(t, "PORT=1\n"), "")
	var states []string
	for range 2 {
		if err := config.CreateFiles(); err != nil {
			t.Fatal(err)
		}
		state, _ := os.ReadFile(filepath.Join(config.Dirs.Data, "state.env"))
		states = append(states, string(state))
	}
	if !regexp.MustCompile(`^QWEN_AUDIO_AGENT_AUTH_SECRET=[0-9a-f]{64}\n$`).MatchString(states[0]) || states[1] != states[0] {
		t.Errorf("state.env was %q", states)
	}
	for _, name := range []string{"config.env", "state.env", "ASSISTANT.md", "USER.md", "MEMORY.md"} {
		if info, err := os.Stat(filepath.Join(config.Dirs.Data, name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	if kept, _ := os.ReadFile(config.Dirs.File()); string(kept) != "PORT=1\n" {
		t.Errorf("config.env became %q", kept)
	}
}

func TestADeepDirectoryStillGetsAShortPrivateSocket(t *testing.T) {
	socket, err := Dirs{Runtime: filepath.Join(t.TempDir(), strings.Repeat("deep/", 30))}.Socket()
	if err != nil || len(socket) > 100 {
		t.Fatalf("%s, %v", socket, err)
	}
	if info, err := os.Stat(filepath.Dir(socket)); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("%v, %v", info, err)
	}
}
