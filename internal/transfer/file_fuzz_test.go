package transfer

import (
	"bytes"
	"testing"
)

func FuzzAnExportThatIsReadCanBeWrittenAndReadAgain(f *testing.F) {
	f.Add([]byte(`{"format":"qwenaudio-settings","version":1,"sections":{"settings":{"PORT":"1"},"documents":{"user":"- a\n"},
		"lists":{"Shop":["milk"]},"mcp":{"s":{"enabled":true,"command":"c","args":["a"],"tools":{"t":{"enabled":true}}}}}}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := Read("first", bytes.NewReader(content))
		if err != nil {
			return
		}
		written, _ := file.Encode()
		again, err := Read("second", bytes.NewReader(written))
		if rewritten, _ := again.Encode(); err != nil || !bytes.Equal(written, rewritten) {
			t.Errorf("%s became %s (%v)", written, rewritten, err)
		}
	})
}
