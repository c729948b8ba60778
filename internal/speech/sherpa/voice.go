package sherpa

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"qwenaudio/internal/speech/onnx"
)

type voiceConfig struct {
	vits struct {
		model, _, tokens, espeakData *byte
		noise, noiseWidth, length    float32
		_                            *byte
	}
	threads, _ int32
	provider   *byte
	_          struct { // Matcha
		_ [5]*byte
		_ [2]float32
		_ *byte
	}
	kokoro struct {
		model, voices, tokens, espeakData *byte
		length                            float32
		_, lexicons, _                    *byte
	}
	_ struct { // Kitten
		_ [4]*byte
		_ float32
	}
	_ struct { // ZipVoice
		_ [6]*byte
		_ [4]float32
	}
	_ struct { // Pocket
		_ [7]*byte
		_ int32
	}
	_     [7]*byte // Supertonic
	rules *byte
	_     unused
}

type generationConfig struct {
	silenceScale, speed float32
	speaker             int32
	_                   unused
}

type generatedAudio struct {
	samples     *float32
	count, rate int32
}

// VoiceOptions say which voice to load, and how.
type VoiceOptions struct {
	Source, Prepared              string // as given to its Prepare function
	EspeakData, Speaker, Language string
}

// A Voice is a loaded synthesiser. Several goroutines may use it at once.
type Voice struct {
	library *Library
	handle  uintptr
	speaker int32

	// C can only hand the callback a number, by which it finds its call's context.
	callback uintptr
	lastCall atomic.Uintptr
	calls    sync.Map
}

func (l *Library) voice(config *voiceConfig, prepared string, speaker int) (*Voice, error) {
	config.threads, config.provider = l.threads, provider(prepared)
	v := &Voice{library: l, handle: l.createVoice(config), speaker: int32(speaker)}
	if v.handle == 0 {
		return nil, errRefused
	}
	v.callback = progressCallback(func(call uintptr) uintptr {
		if ctx, _ := v.calls.Load(call); ctx.(context.Context).Err() != nil {
			return 0
		}
		return 1
	})
	return v, nil
}

// Say synthesises text, or gives no samples if it can pronounce none of it.
// When ctx ends, it stops after the current sentence.
func (v *Voice) Say(ctx context.Context, text string) (samples []float32, rate int, err error) {
	if err := ctx.Err(); err != nil {
		return nil, 0, err
	}
	call := v.lastCall.Add(1)
	v.calls.Store(call, ctx)
	defer v.calls.Delete(call)
	audio := v.library.generate(v.handle, text, &generationConfig{silenceScale: 1, speed: 1, speaker: v.speaker}, v.callback, call)
	if audio == nil {
		return nil, 0, nil
	}
	defer v.library.destroyAudio(audio)
	return slices.Clone(unsafe.Slice(audio.samples, audio.count)), int(audio.rate), ctx.Err()
}

// findSpeaker resolves a name or a number among count speakers. No choice means the first.
func findSpeaker(choice string, names map[string]int, count int) (int, error) {
	if id, named := names[choice]; named || choice == "" {
		return id, nil
	}
	if id, err := strconv.Atoi(choice); err == nil && id >= 0 && id < count {
		return id, nil
	}
	if count <= 1 {
		return 0, fmt.Errorf("it has one speaker, so %q cannot be chosen; leave the speaker unset", choice)
	}
	const shown = 60
	known := slices.Sorted(maps.Keys(names))
	return 0, fmt.Errorf("it has no speaker %q; give a number up to %d, or a name such as %s",
		choice, count-1, strings.Join(known[:min(len(known), shown)], ", "))
}

func readMetadata(path string) (map[string]string, error) {
	model, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return onnx.Metadata(model)
}

func readJSON(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
