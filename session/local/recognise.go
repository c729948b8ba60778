package local

import (
	"context"

	"qwenaudio/internal/speech"
)

// Recognise finds the words of a clip. Beside a cloud voice it loads the recogniser alone.
func (v *Voice) Recognise(ctx context.Context, pcm []int16, likely []string) (string, error) {
	kit, err := v.resolve()
	if err != nil {
		return "", err
	}
	engine, err := v.engines.speech.use(v, kit.Speech).wait(ctx)
	if err != nil {
		return "", err
	}
	clip := make(chan []int16, 1)
	clip <- pcm
	close(clip)
	return engine.Hear(ctx, clip, speech.HearOptions{Names: likely})
}
