package realtime_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"image"
	"image/jpeg"
	"image/png"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/attach"
	"qwenaudio/internal/testkit/standin"
)

// attachments are a text, and an image that compresses badly.
func attachments(t *testing.T, width, height int) []api.Part {
	noise := image.NewGray(image.Rect(0, 0, width, height))
	rand.Read(noise.Pix)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, noise); err != nil {
		t.Fatal(err)
	}
	return []api.Part{
		attach.File{Name: "cat.png", MIME: "image/png", Data: encoded.Bytes()}.Part(),
		attach.File{Name: "notes.txt", MIME: "text/plain", Data: []byte("private")}.Part(),
	}
}

func imagesGiven(server *standin.Server) (n int) {
	responses := server.Responses()
	for _, item := range responses[len(responses)-1].History {
		n += item.Images
	}
	return n
}

func TestAttachments(t *testing.T) {
	inWorlds(t, all, extremes, func(s scene) {
		parts := attachments(s.T, 8, 8)
		if s.dialect == standin.Omni {
			parts[0] = attach.File{Name: "cat.png", MIME: "image/png", Data: []byte("damaged")}.Part()
		}
		s.do(api.Event{Type: api.InputParts, Parts: parts})
		s.answered(s.say(speech(time.Second)), standin.DefaultReply)
		contains(s.T, given(s.server), "cat.png", "notes.txt")
		lacks(s.T, given(s.server), "private")
		equal(s.T, "the image is shown", imagesGiven(s.server) == 1, s.dialect == standin.OpenAI)
	})
}

func TestRefusedImageDoesNotLoseTheTurn(t *testing.T) {
	// The stand-in knows no image buffer.
	s := newScene(t, standin.Options{Dialect: standin.Omni, AllowViolations: true, Quirks: []standin.Quirk{standin.SmallFrames}})
	s.begin(api.Event{Type: api.InputMessage, Text: "What is this?", Parts: attachments(t, 1000, 500)})
	s.answered(s.outcome(), standin.DefaultReply)
	contains(t, given(s.server), "What is this?", `only the names: "cat.png", "notes.txt"`)

	var offered struct{ Image []byte }
	if err := json.Unmarshal(s.server.Frames("input_image_buffer.append")[0].Data, &offered); err != nil {
		t.Fatal(err)
	}
	size, err := jpeg.DecodeConfig(bytes.NewReader(offered.Image))
	if err != nil || size.Width < 400 || size.Width/2 != size.Height {
		t.Fatalf("offered an image of %dx%d (%v)", size.Width, size.Height, err)
	}
}
