//go:build bench

package bench

import (
	"crypto/rand"
	"slices"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/wire"
)

// stages holds how long after the last word each event of a turn came.
type stages struct{ transcript, text, speech time.Duration }

// TestStages times a turn on the wire, with no terminal and no sound card.
func TestStages(t *testing.T) {
	conn := serve(t)
	conn.Send(api.Event{Type: api.Connect, Hello: &api.Hello{VoiceEnabled: true, PushToTalk: true, BinaryAudio: true, NoDevice: true}})
	for receive(t, conn).Type != api.VoiceReady {
	}
	turns := askAll(t, func(question []int16) stages { return follow(t, conn, speak(conn, question)) })
	column(turns, func(s stages) time.Duration { return s.transcript }).print("wire: last word to final transcript")
	column(turns, func(s stages) time.Duration { return s.text }).print("wire: last word to first text")
	column(turns, func(s stages) time.Duration { return s.speech }).print("wire: last word to first audio")
}

func serve(t *testing.T) *wire.Conn {
	port, token := freePort(t), rand.Text()
	home := newHome(t, []string{"HOST=127.0.0.1", "PORT=" + port, "QWEN_AUDIO_GATEWAY_ACCESS_TOKEN=" + token})
	child, err := proc.Start(home.Command("gateway"))
	must(t, err)
	t.Cleanup(func() { child.Stop(5 * time.Second) })
	gateway, err := client.Remote("http://127.0.0.1:"+port, token)
	must(t, err)
	var conn *wire.Conn
	testkit.Eventually(t, "the gateway", func() bool {
		conn, err = gateway.Dial(t.Context(), "bench")
		return err == nil
	})
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// speak sends a question at the pace of a microphone, and returns when its last word ended.
func speak(conn *wire.Conn, question []int16) (lastWord time.Time) {
	const frame = 10 * time.Millisecond
	silence := make([]int16, audio.Count(releaseDelay, api.InputRate))
	conn.Send(api.Event{Type: api.InputStart})
	clock := time.Now()
	lastWord = clock.Add(audio.Duration(len(silence)+len(question), api.InputRate))
	for pcm := range slices.Chunk(slices.Concat(silence, question, silence), audio.Count(frame, api.InputRate)) {
		clock = clock.Add(audio.Duration(len(pcm), api.InputRate))
		time.Sleep(time.Until(clock))
		conn.Send(api.Event{Type: api.AudioAppend, Audio: audio.Bytes(pcm)})
	}
	conn.Send(api.Event{Type: api.InputCommit})
	return lastWord
}

func follow(t *testing.T, conn *wire.Conn, lastWord time.Time) (s stages) {
	first := func(stage *time.Duration) {
		if *stage == 0 {
			*stage = time.Since(lastWord)
		}
	}
	for {
		switch event := receive(t, conn); {
		case event.Type == api.TranscriptFinal && event.Role == api.User:
			first(&s.transcript)
		case event.Type == api.TranscriptDelta && event.Role == api.Assistant:
			first(&s.text)
		case event.Type == api.AudioDelta:
			first(&s.speech)
			conn.Send(api.Event{Type: api.Interrupt})
		case event.Type == api.TurnDone && s.speech == 0:
			t.Fatal("a turn ended with no speech")
		case event.Type == api.TurnDone:
			return s
		}
	}
}

func receive(t *testing.T, conn *wire.Conn) api.Event {
	event, err := conn.Receive()
	must(t, err)
	if event.Type == api.Error || event.State == api.Unavailable {
		t.Fatal(event.Message)
	}
	return event
}
