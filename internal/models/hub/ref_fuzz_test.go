package hub

import (
	"io/fs"
	"testing"
)

func FuzzAReferenceStaysInItsRepository(f *testing.F) {
	f.Add("openai/whisper-base@refs/pr/1")
	f.Add(Endpoint + "/rhasspy/piper-voices/blob/main/en/a.onnx?download=true")
	f.Fuzz(func(t *testing.T, text string) {
		ref, err := ParseRef(text)
		if err == nil && (!fs.ValidPath(ref.Repository) || ref.Path != "" && !fs.ValidPath(ref.Path)) {
			t.Errorf("%q is read as %+v", text, ref)
		}
	})
}
