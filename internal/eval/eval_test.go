package eval

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/agent/backend"
	"qwenaudio/internal/api"
	"qwenaudio/internal/speech"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/tiny"
	"qwenaudio/internal/testkit/websearch"
)

var (
	sets   = flag.String("sets", "", "report on these labelled `files`, parted by commas, with the voice that the environment names")
	spoken = flag.Bool("spoken", false, "also say the English requests to the recogniser of `tiny`")
	takes  = flag.Int("takes", castSize, "how many of the voices say each request")
	misses = flag.Bool("misses", false, "list what went wrong, but never of the held-out half")
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == speech.WorkerCommand {
		speech.ServeWorker()
	}
	testkit.Main(m)
}

func newHome(t *testing.T, settings ...string) *testkit.Home {
	base := append(websearch.New(t).Env(), "QWEN_AUDIO_MODEL_DIR="+tiny.Dir(t), "QWEN_AUDIO_LOCAL_MODELS=tiny", "TZ=UTC")
	return testkit.NewHome(t, append(base, settings...)...)
}

// measure puts texts to `ask --dry-run`, as what was heard of the samples.
func measure(t *testing.T, home *testkit.Home, samples []sample, texts []string) (s score) {
	command, now := home.Command("ask", "--dry-run"), time.Now().UTC()
	command.Stdin, command.Stderr = strings.NewReader(strings.Join(texts, "\n")+"\n"), t.Output()
	out, err := command.Output()
	lines := slices.Collect(strings.Lines(string(out)))
	if err != nil || len(lines) != len(samples) {
		t.Fatalf("%d lines came of %d requests: %v", len(lines), len(samples), err)
	}
	for i, line := range lines {
		var got api.DryRun
		if err := json.Unmarshal([]byte(line), &got); err != nil {
			t.Fatal(err)
		}
		s.judge(samples[i], texts[i], got, now)
	}
	return s
}

func typed(samples []sample) (texts []string) {
	for _, s := range samples {
		texts = append(texts, s.text)
	}
	return texts
}

func byLanguage(samples []sample) (english, chinese []sample) {
	return slices.DeleteFunc(slices.Clone(samples), sample.chinese), slices.DeleteFunc(samples, func(s sample) bool { return !s.chinese() })
}

// Each half has under 60 plain English requests, so the goal of 1% for acting on them would allow none. One is allowed.
func TestTheTinyModelsUnderstandBothHalves(t *testing.T) {
	home := newHome(t)
	for _, half := range []string{"tuning", "held-out", "loose"} {
		english, chinese := byLanguage(readSamples(t, "testdata/"+half+".txt"))
		s := measure(t, home, english, typed(english))
		if s.tool.percent() < 95 || s.arguments.percent() < 90 || s.needless.percent() >= 10 || s.acted.count > 1 || s.unasked > 0 {
			t.Errorf("%s, English: %v", half, s)
		}
		if s = measure(t, home, chinese, typed(chinese)); s.unasked > 0 {
			t.Errorf("%s, Chinese: %v", half, s)
		}
	}
}

// TestReport is `make eval`.
func TestReport(t *testing.T) {
	if *sets == "" {
		t.Skip("it needs -sets")
	}
	home := newHome(t, slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return !slices.ContainsFunc([]string{"QWEN_AUDIO_LOCAL_", "QWEN_AUDIO_REALTIME_", "DASHSCOPE_", "OPENAI_"}, func(prefix string) bool { return strings.HasPrefix(setting, prefix) })
	})...)
	for path := range strings.SplitSeq(*sets, ",") {
		report := func(how string, samples []sample, texts []string) {
			if len(samples) == 0 {
				return
			}
			s := measure(t, home, samples, texts)
			t.Logf("%s, %s: %v", filepath.Base(path), how, s)
			if *misses && !strings.Contains(path, "held-out") {
				t.Log("\n" + strings.Join(s.misses, "\n"))
			}
		}
		english, chinese := byLanguage(readSamples(t, path))
		report("English, typed", english, typed(english))
		report("Chinese and mixed, typed", chinese, typed(chinese))
		if *spoken {
			for _, c := range []cast{kokoro, piper} {
				report("English, spoken by "+c.name, slices.Repeat(english, *takes), recognised(t, c.recordings(t, typed(english)), backend.IDs()...))
			}
		}
	}
}
