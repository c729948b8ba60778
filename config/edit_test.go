package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestAChangeTouchesOnlyItsOwnLines(t *testing.T) {
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for _, test := range []struct{ before, key, value, after string }{
		{"# mine\r\n  export HOST = a   # here\r\nX=1\r\n", "HOST", "b", "# mine\r\n  export HOST=b   # here\r\nX=1\r\n"},
		{"\ufeffHOST=a\nX=1\nHOST=c # late\n", "HOST", "b", "\ufeffHOST=b\nX=1\n# late\n"},
		{utf16("X=一\r\n"), "HOST", "b", utf16("X=一\r\nHOST=b\r\n")},
		{"X=1", "HOST", "b", "X=1\nHOST=b\n"},
		{"# HOST=\n\nX=1\n", "HOST", "b", "# HOST=\nHOST=b\n\nX=1\n"},
		{"HOST=\"a\nb\"\nX=1\n", "HOST", "", "X=1\n"},
		{"S2S_API_KEY=old\n", "SPEECH_TO_SPEECH_AUTH_TOKEN", "new", "SPEECH_TO_SPEECH_AUTH_TOKEN=new\n"},
		{"ALL_PROXY=a\n", "HTTP_PROXY", "b", "ALL_PROXY=a\nHTTP_PROXY=b\n"},
		{"", "ACP_LABEL", `it's #1 "$x"\n`, "ACP_LABEL=`it's #1 \"$x\"\\n`\n"},
	} {
		dirs := home(t, test.before)
		if err := Write(dirs, Changes{test.key: test.value}); err != nil {
			t.Errorf("%q: %v", test.before, err)
		}
		if got := contentOf(t, dirs.File()); got != test.after {
			t.Errorf("%q became %q, want %q", test.before, got, test.after)
		}
	}
}

func TestAFileThatCannotTakeAChangeIsLeftAlone(t *testing.T) {
	for _, before := range []string{"X=\xff\xfe\xfd\n", "X='open\n", "X=\"open\nHOST=a\nY=\"\n"} {
		dirs := home(t, before)
		if err := Write(dirs, Changes{"ACP_LABEL": "two words"}); err == nil || contentOf(t, dirs.File()) != before {
			t.Errorf("%q: %v, and it is now %q", before, err, contentOf(t, dirs.File()))
		}
	}
}

func TestChangesAtOnceAreAllKept(t *testing.T) {
	dirs := home(t, "")
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if err := Write(dirs, Changes{fmt.Sprint("KEY_", i): "x"}); err != nil {
				t.Error(err)
			}
		})
	}
	if writers.Wait(); strings.Count(contentOf(t, dirs.File()), "=x\n") != 8 {
		t.Errorf("the file holds %q", contentOf(t, dirs.File()))
	}
}

func TestABadChangeIsRefusedWithItsCause(t *testing.T) {
	for _, test := range [][3]string{
		{"DASHSCOPE_APIKEY", "k", "did you mean DASHSCOPE_API_KEY"},
		{"dashscope_api_key", "k", "did you mean DASHSCOPE_API_KEY"},
		{"QWEN_AUDIO_BACKEND_MODEL", "m", "did you mean QWEN_AUDIO_AGENT_BACKEND_MODEL"},
		{"QWEN_AUDIO_NONSENSE", "1", "is not a setting"},
		{"QWEN_AUDIO_AGENT_MAX_SESSIONS", "9", "with no effect here"},
		{"HOST", "“a”", "curly quotes"},
		{"HOST", "a\nPORT=1", "one line"},
		{"A=B", "c", "is not a setting"},
		{"PORT", "many", "port number"},
	} {
		if _, _, err := Prepare(test[0], test[1], ""); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%s=%q gives %v, want %q", test[0], test[1], err, test[2])
		}
	}
	for _, key := range []string{"ANTHROPIC_API_KEY", "OPENAI_BASE_URL", "OPENCODE_BIN", "GITHUB_TOKEN", "CODEX_BASE_URL", "HF_HOME"} {
		if _, _, err := Prepare(key, "x", ""); err != nil {
			t.Errorf("another program's %s is refused: %v", key, err)
		}
	}
}

func TestASettingTellsItsLayerAndWhatItShadows(t *testing.T) {
	dirs, checkout := home(t, "HOST=file\nDASHSCOPE_API_KEY=hunter2\nHTTP_PROXY=me:hunter2@proxy:80\nQWEN_AUDIO_AGENT_MAX_SESSIONS=9\nQWEN_AUDIO_LOG_LEVL=debug\n"), t.TempDir()
	write(t, filepath.Join(checkout, ".env"), "HOST=dotenv\nDASHSCOPE_API_KEY=\n")
	t.Setenv("HOST", "environment")
	settings := Load(dirs, checkout)
	settings.Override(Flag{Host, "--host", "flag"})
	var layers []string
	host := settings.ExplainOne(Host)
	for _, hidden := range host.Shadows {
		layers = append(layers, hidden.Layer+":"+hidden.Value)
	}
	if got := fmt.Sprint(host.Value, " ", host.Layer, layers); got != "flag flag[environment:environment .env:dotenv config.env:file]" {
		t.Errorf("HOST is %s", got)
	}
	if key := settings.ExplainOne(DashScopeKey); key.Layer != DefaultLayer || len(key.Shadows) != 1 || !strings.Contains(key.Source, "empty in") {
		t.Errorf("a masked key is %+v", key)
	}
	if all := fmt.Sprint(settings.Explain("")); strings.Contains(all, "hunter2") {
		t.Errorf("a secret shows in %s", all)
	}
	if idle := fmt.Sprint(settings.Idle()[0].Reason, settings.Warnings); !strings.Contains(idle, "Node edition") || !strings.Contains(idle, "did you mean QWEN_AUDIO_LOG_LEVEL") {
		t.Errorf("without effect: %s", idle)
	}
}
