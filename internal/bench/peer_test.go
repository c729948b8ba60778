//go:build bench

package bench

import (
	"bytes"
	"encoding/base64"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"qwenaudio/audio"
	"qwenaudio/audio/portaudio"
	"qwenaudio/internal/ollama"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/tiny"
)

const peerRate = 16000

// A peerEvent is the part of the OpenAI Realtime protocol that a turn needs.
type peerEvent struct {
	Type       string `json:"type"`
	Audio      []byte `json:"audio,omitempty"`
	Delta      string `json:"delta,omitempty"`
	ResponseID string `json:"response_id,omitempty"`
}

// TestPeerLastWordToFirstSound puts the same questions to Hugging Face
// speech-to-speech, on the same models and sound card. It has no talk key, so
// its own voice detection ends the turn. Our devices play its audio as it comes.
func TestPeerLastWordToFirstSound(t *testing.T) {
	script := testkit.Path("scripts", "peer")
	if exec.Command(script, "installed").Run() != nil {
		t.Skip("the peer is not installed: run scripts/peer install")
	}
	socket, pid := startPeer(t, script)
	card := testkit.NewSoundCard(t, cardRate)
	testkit.Setenv(t, card.Env())
	discard, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	must(t, err)
	defer discard.Close()
	_, restore, err := portaudio.RedirectStderr(discard)
	must(t, err)
	defer restore()
	devices := audio.NewDevices(portaudio.Driver{}, audio.Options{InputRate: peerRate, OutputRate: peerRate})
	defer devices.Close()
	devices.Record(func(pcm []int16) {
		// A failure here fails the read too.
		_ = wsjson.Write(t.Context(), socket, peerEvent{Type: "input_audio_buffer.append", Audio: audio.Bytes(pcm)})
	})
	var answering atomic.Bool
	go playPeer(t, socket, devices, &answering)

	printAnswers("speech-to-speech", askAll(t, func(question []int16) answer {
		from := card.Speaker.Len()
		heard := listen(t, card.Speaker, from, card.Say(question), func() bool { return !answering.Load() && devices.Status().Playing == "" })
		must(t, wsjson.Write(t.Context(), socket, peerEvent{Type: "response.cancel"}))
		testkit.Eventually(t, "the peer to finish", func() bool { return !answering.Load() })
		devices.Silence()
		return heard
	}))
	report("speech-to-speech: memory without the LLM", "%v", familyOf(t, pid).memory())
}

func startPeer(t *testing.T, script string) (socket *websocket.Conn, pid int) {
	kit := tiny.Kit(t)
	llm, err := ollama.Start(t.Context(), kit.Ollama)
	must(t, err)
	t.Cleanup(llm.Close)
	_, err = llm.Load(t.Context(), kit.LLM)
	must(t, err)

	port := freePort(t)
	cmd := exec.Command(script, "serve", port, kit.Speech.Voice, llm.BaseURL(), kit.LLM)
	var log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &log, &log
	began := time.Now()
	peer, err := proc.Start(cmd)
	must(t, err)
	t.Cleanup(func() {
		if peer.Stop(5 * time.Second); t.Failed() {
			t.Log(log.String())
		}
	})
	testkit.Eventually(t, "the peer", func() bool {
		socket, _, err = websocket.Dial(t.Context(), "ws://127.0.0.1:"+port+"/v1/realtime", nil) //nolint:bodyclose // Dial closes it
		return err == nil
	})
	series{time.Since(began)}.print("speech-to-speech: cold launch to ready")
	socket.SetReadLimit(-1)
	t.Cleanup(func() { _ = socket.CloseNow() })
	return socket, peer.PID()
}

func playPeer(t *testing.T, socket *websocket.Conn, devices *audio.Devices, answering *atomic.Bool) {
	var speech string
	for {
		var event peerEvent
		if wsjson.Read(t.Context(), socket, &event) != nil {
			return
		}
		switch event.Type {
		case "response.output_audio.delta":
			pcm, _ := base64.StdEncoding.DecodeString(event.Delta)
			answering.Store(true)
			speech = event.ResponseID
			devices.Play(speech, audio.Samples(pcm))
		case "response.done":
			devices.Finish(speech)
			answering.Store(false)
		}
	}
}
