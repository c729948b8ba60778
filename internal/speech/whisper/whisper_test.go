package whisper_test

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"

	"qwenaudio/internal/speech/onnx"
	"qwenaudio/internal/speech/whisper"
	"qwenaudio/internal/testkit/tiny"
)

const width = 32

// A toy is a Whisper that ignores its audio. Its layers are all zero, and the
// embedding of each text position points at the token to write there.
type toy struct {
	says     []string // tokens, in the tokenizer's spelling; in "a|b", b is a little less likely
	format   safetensors.DType
	mels     int
	shards   int
	english  bool
	oldFiles bool // vocab.json and added_tokens.json rather than tokenizer.json
}

func (m toy) write(t *testing.T) string {
	t.Helper()
	dir, ids := t.TempDir(), map[string]int{}
	special := strings.Fields("<|endoftext|> <|startoftranscript|> <|en|> <|de|> <|translate|> <|transcribe|> <|startofprev|> <|notimestamps|>")
	for _, token := range append(strings.Split(strings.Join(m.says, "|"), "|"), special...) {
		if _, known := ids[token]; !known {
			ids[token] = len(ids)
		}
	}
	size, prompt := len(ids), 4
	if m.english {
		size, prompt = 51864, 2
	}
	writeJSON(t, dir, "config.json", map[string]any{
		"model_type": "whisper", "num_mel_bins": m.mels, "d_model": width, "vocab_size": size,
		"encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": width,
		"decoder_layers": 1, "decoder_attention_heads": 2, "decoder_ffn_dim": width,
	})
	if m.oldFiles {
		writeJSON(t, dir, "vocab.json", ids)
		writeJSON(t, dir, "added_tokens.json", map[string]int{})
	} else {
		writeJSON(t, dir, "tokenizer.json", map[string]any{"model": map[string]any{"vocab": ids}})
	}
	m.writeWeights(t, dir, size, func(name string, row, column int) float32 {
		next, rival := "<|endoftext|>", ""
		if at := row - prompt + 1; at >= 0 && at < len(m.says) {
			next, rival, _ = strings.Cut(m.says[at], "|")
		}
		switch {
		case name == "decoder.embed_positions.weight" && column == ids[next]:
			return 64
		case name == "decoder.embed_positions.weight" && rival != "" && column == ids[rival]:
			return 58
		case name == "decoder.embed_tokens.weight" && row == column, name == "decoder.layer_norm.weight":
			return 2
		}
		return 0
	})
	return dir
}

func (m toy) shapes(tokens int) map[string][]uint64 {
	shapes := map[string][]uint64{
		"encoder.embed_positions.weight": {1500, width},
		"decoder.embed_positions.weight": {448, width},
		"decoder.embed_tokens.weight":    {uint64(tokens), width},
	}
	add := func(name string, shape ...uint64) {
		shapes[name+".weight"], shapes[name+".bias"] = shape, shape[:1]
	}
	add("encoder.conv1", width, uint64(m.mels), 3)
	add("encoder.conv2", width, width, 3)
	for _, side := range []string{"encoder", "decoder"} {
		add(side+".layer_norm", width)
		layer := side + ".layers.0."
		add(layer+"final_layer_norm", width)
		add(layer+"fc1", width, width)
		add(layer+"fc2", width, width)
		for _, attention := range []string{"self_attn", "encoder_attn"} {
			add(layer+attention+"_layer_norm", width)
			for _, projection := range []string{"q", "k", "v", "out"} {
				add(layer+attention+"."+projection+"_proj", width, width)
			}
		}
	}
	return shapes
}

func (m toy) writeWeights(t *testing.T, dir string, tokens int, value func(name string, row, column int) float32) {
	t.Helper()
	files, index := map[string]map[string]safetensors.TensorView{}, map[string]string{}
	for name, shape := range m.shapes(tokens) {
		count := uint64(1)
		for _, size := range shape {
			count *= size
		}
		var data []byte
		for i := range int(count) {
			data = m.appendValue(data, value(name, i/width, i%width))
		}
		view, err := safetensors.NewTensorView(m.format, shape, data)
		must(t, err)
		file := "model.safetensors"
		if m.shards > 0 {
			file = fmt.Sprintf("model-%d.safetensors", int(crc32.ChecksumIEEE([]byte(name)))%m.shards)
		}
		if files[file] == nil {
			files[file] = map[string]safetensors.TensorView{}
		}
		files[file]["model."+name], index["model."+name] = view, file
	}
	for file, tensors := range files {
		content, err := safetensors.Serialize(tensors, nil)
		must(t, errors.Join(err, os.WriteFile(filepath.Join(dir, file), content, 0o600)))
	}
	if m.shards > 0 {
		writeJSON(t, dir, "model.safetensors.index.json", map[string]any{"weight_map": index})
	}
}

func (m toy) appendValue(data []byte, value float32) []byte {
	switch m.format {
	case safetensors.F16:
		return binary.LittleEndian.AppendUint16(data, float16.Fromfloat32(value).Bits())
	case safetensors.BF16:
		return binary.LittleEndian.AppendUint16(data, uint16(math.Float32bits(value)>>16))
	default:
		return binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
	}
}

func writeJSON(t *testing.T, dir, name string, value any) {
	t.Helper()
	content, err := json.Marshal(value)
	must(t, errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o600)))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var runtimeLoaded sync.Once

func (m toy) load(t *testing.T, language string) (*whisper.Model, error) {
	t.Helper()
	runtimeLoaded.Do(func() { must(t, onnx.LoadRuntime(tiny.Kit(t).Speech.LibDir)) })
	converted := t.TempDir()
	must(t, whisper.Convert(m.write(t), converted))
	return whisper.Load(converted, language, 1)
}

func (m toy) hear(t *testing.T, names ...string) string {
	t.Helper()
	model, err := m.load(t, "")
	must(t, err)
	text, _, err := model.Transcribe(t.Context(), make([]float32, 16000), false, names)
	must(t, err)
	return text
}

func saying(tokens string) toy {
	return toy{says: strings.Fields(tokens), format: safetensors.F32, mels: 80}
}

func TestEveryPublishedLayoutLoads(t *testing.T) {
	says := []string{"ĠHello", "Ġthere", "."}
	for name, model := range map[string]toy{
		"f32":                     {says: says, format: safetensors.F32, mels: 80},
		"f16 with 128 mels":       {says: says, format: safetensors.F16, mels: 128},
		"bf16 in shards":          {says: says, format: safetensors.BF16, mels: 80, shards: 3},
		"English only, old files": {says: says, format: safetensors.F16, mels: 80, english: true, oldFiles: true},
	} {
		if got := model.hear(t); got != "Hello there." {
			t.Errorf("%s: heard %q", name, got)
		}
	}
}

func TestOnlySpokenWordsComeOut(t *testing.T) {
	for tokens, want := range map[string]string{
		"Ġ[ BLANK _AUDIO ]":               "",
		"Ġ( music ) Ġ.":                   "",
		"Ġ*coughs* ĠYes Ġ[door] Ġplease":  "Yes please",
		"ä½ ł å¥ ½ å¥":                    "你好", // characters split over tokens, and half of one
		"Ġno Ġno Ġno":                     "no no no",
		strings.Repeat("Ġgo Ġhome ", 100): "go home",
	} {
		if got := saying(tokens).hear(t); got != want {
			t.Errorf("%.40s became %q, want %q", tokens, got, want)
		}
	}
}

func TestANameDecidesACloseCall(t *testing.T) {
	model := saying("Ġcall ĠCath|ĠKath ryn Ġhere|Ġhear")
	for names, want := range map[string]string{
		"":                   "call Cathryn here",
		"Bob,kathryn":        "call Kathryn here",
		"Call Kathryn!":      "call Kathryn here",
		"Kathleen,Kath":      "call Cathryn here", // only a whole name counts
		"hear,\xff,?,athryn": "call Cathryn here", // nor does an ordinary word
	} {
		if got := model.hear(t, strings.Split(names, ",")...); got != want {
			t.Errorf("with %q it heard %q, want %q", names, got, want)
		}
	}
}

func TestEverydayWordsDecideACloseCall(t *testing.T) {
	for tokens, want := range map[string]string{
		"Ġwhat Ġtime Ġiz|Ġis Ġit":     "what time is it",
		"Ġwhat Ġtime Ġno|Ġis Ġit":     "what time no it",
		"Ġ[zorp|Ġwhat Ġtime Ġis Ġit":  "", // a noise stays one
		"Ġwhat Ġtime Ġiz Ġit":         "what time iz it",
		"Ġwhat Ġtime Ġzorp|, Ġis Ġit": "what time zorp is it", // no word is dropped for being strange
	} {
		model, err := saying(tokens).load(t, "en")
		must(t, err)
		got, _, err := model.Transcribe(t.Context(), make([]float32, 16000), false, nil)
		if err != nil || got != want {
			t.Errorf("%s became %q, %v; want %q", tokens, got, err, want)
		}
	}
}

func TestACancelledRecognitionStops(t *testing.T) {
	model, err := saying("Ġhi").load(t, "de")
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := model.Transcribe(ctx, make([]float32, 16000), false, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAnUnknownLanguageIsRefused(t *testing.T) {
	if _, err := saying("Ġhi").load(t, "klingon"); err == nil || !strings.Contains(err.Error(), "klingon") {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsExplained(t *testing.T) {
	for want, damage := range map[string]func(dir string) error{
		"model.safetensors is missing or damaged": func(dir string) error { return os.Truncate(filepath.Join(dir, "model.safetensors"), 20000) },
		"needs tokenizer.json":                    func(dir string) error { return os.Remove(filepath.Join(dir, "tokenizer.json")) },
		"but config.json implies": func(dir string) error {
			other := toy{format: safetensors.F32, mels: 128, says: []string{"a"}}.write(t)
			return os.Rename(filepath.Join(other, "config.json"), filepath.Join(dir, "config.json"))
		},
	} {
		dir := saying("Ġhi").write(t)
		must(t, damage(dir))
		if err := whisper.Convert(dir, t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
