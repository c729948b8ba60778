package speech_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qwenaudio/internal/speech/onnx"
	"qwenaudio/internal/testkit"
)

// These families run through the real library, on generated files with the published layout.

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
}

func writeModel(t *testing.T, path string, metadata map[string]string, build func(*onnx.Graph)) {
	t.Helper()
	graph, err := onnx.Create(path)
	must(t, err)
	build(graph)
	must(t, graph.Close())
	model, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, onnx.AppendMetadata(model, metadata), 0o600))
}

// senseVoice always hears "你好。".
func senseVoice(t *testing.T, omit string) string {
	t.Helper()
	const int32Type, frames, tokens = onnx.Type(6), 200, 8
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"tokens.txt": "<unk> 0\n<|zh|> 1\n<|NEUTRAL|> 2\n<|Speech|> 3\n<|withitn|> 4\n你 5\n好 6\n。 7\n"})
	metadata := map[string]string{
		"model_type": "sense_voice_ctc", "vocab_size": "8", "lfr_window_size": "7", "lfr_window_shift": "6",
		"normalize_samples": "0", "with_itn": "14", "without_itn": "15",
		"lang_auto": "0", "lang_zh": "3", "lang_en": "4", "lang_yue": "7", "lang_ja": "11", "lang_ko": "12",
		"neg_mean": strings.Repeat("0,", 559) + "0", "inv_stddev": strings.Repeat("1,", 559) + "1",
	}
	delete(metadata, omit)
	writeModel(t, filepath.Join(dir, "model.int8.onnx"), metadata, func(g *onnx.Graph) {
		g.Input("x", onnx.Float32)
		for _, name := range []string{"x_length", "language", "text_norm"} {
			g.Input(name, int32Type)
		}
		logits := make([]float32, frames*tokens)
		for frame := range tokens - 1 {
			logits[frame*tokens+frame+1] = 1
		}
		g.Output("logits", g.Floats(logits, 1, frames, tokens))
	})
	return dir
}

// kokoro makes a level sound: 0.1 for its first speaker, 0.2 for its second, and so on.
func kokoro(t *testing.T) string {
	t.Helper()
	const styleRows, styleWidth = 510, 4
	var voices []byte
	for _, level := range []float32{0.1, 0.2, 0.3} {
		voices = append(voices, bytes.Repeat(binary.LittleEndian.AppendUint32(nil, math.Float32bits(level)), styleRows*styleWidth)...)
	}
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"voices.bin":        string(voices),
		"tokens.txt":        "$ 0\n; 1\n: 2\n, 3\n. 4\n! 5\n? 6\n  16\nn 17\ni 18\nx 19\na 20\nu 21\nh 22\nɹ 23\nd 24\n",
		"lexicon-us-en.txt": "ready ɹ d i\nhi h a i\n",
		"lexicon-zh.txt":    "你 n i\n好 x a u\n",
	})
	metadata := map[string]string{
		"model_type": "kokoro", "version": "2", "sample_rate": "24000", "has_espeak": "1", "voice": "en-us",
		"style_dim": "510,1,4", "n_speakers": "3", "speaker_names": "af_heart,zf_xiaobei,zm_yunxi",
	}
	writeModel(t, filepath.Join(dir, "model.onnx"), metadata, func(g *onnx.Graph) {
		g.Input("tokens", onnx.Int64)
		style := g.Op("Reshape", g.Input("style", onnx.Float32), g.Ints(-1))
		g.Input("speed", onnx.Float32)
		g.Output("audio", g.Op("Tile", style, g.Ints(1000)))
	})
	return dir
}

func TestChineseModelsLoadAndRun(t *testing.T) {
	spec := tinySpec(t)
	spec.Recognizer, spec.Voice, spec.Language, spec.CacheDir = senseVoice(t, ""), kokoro(t), "zh", t.TempDir()
	for speaker, level := range map[string]float64{"": 0.2, "zm_yunxi": 0.3, "0": 0.1} {
		spec.Speaker = speaker
		worker := start(t, spec)
		if got := hear(t, worker, testkit.Speech(t, "question.wav")); got != "你好。" {
			t.Errorf("heard %q", got)
		}
		for _, text := range []string{"龘", "ꙮ 🎉", "\x00", strings.Repeat("好", 900)} {
			_, _, err := worker.Say(t.Context(), text)
			must(t, err)
		}
		pcm, rate, err := worker.Say(t.Context(), "你好，hi。")
		must(t, err)
		if got := float64(slices.Max(pcm)) / math.MaxInt16; rate != 24000 || math.Abs(got-level) > 0.01 {
			t.Errorf("speaker %q has level %.2f at %d Hz, want %.1f", speaker, got, rate, level)
		}
	}
}
