package standin

import (
	"cmp"
	"encoding/base64"
	"slices"
	"time"

	"qwenaudio/audio"
)

const (
	window      = 32 * time.Millisecond // the detector's step
	speechLevel = 300                   // a window with a sample above this is speech
	prefix      = 300 * time.Millisecond
)

// detector finds turns by counting samples, never time: if appends stop, a turn does not end.
type detector struct {
	scanned         int           // bytes of the buffer
	clock           time.Duration // audio scanned in this session
	speech, silence time.Duration
	itemID          string // of the turn in progress
}

func (c *conn) inputBytes(d time.Duration) int { return 2 * audio.Count(d, c.inputRate()) }

func loud(pcm []byte) bool {
	return slices.ContainsFunc(audio.Samples(pcm), func(s int16) bool { return s > speechLevel || s < -speechLevel })
}

func (c *conn) appendAudio(encoded string) *refusal {
	pcm, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case err != nil || len(pcm) == 0 || len(pcm) > 15<<20:
		return mistake("invalid_value", "audio", "Invalid 'audio'. Expected base64-encoded mono PCM16 audio, of 15 MiB at most.")
	case c.has(BufferLimit) && !c.handsFree() && len(c.buffer)+len(pcm) > c.inputBytes(30*time.Second):
		return mistake("invalid_value", "", "Input audio buffer exceeded maximum duration (30s). Please commit or clear the buffer.")
	}
	c.heardAudio, c.buffer = true, append(c.buffer, pcm...)
	for size := c.inputBytes(window); c.handsFree() && c.detector.scanned+size <= len(c.buffer); {
		c.detector.scanned += size
		c.detect(loud(c.buffer[c.detector.scanned-size : c.detector.scanned]))
	}
	return nil
}

func (c *conn) commit() *refusal {
	if c.is(SpeechToSpeech) {
		if c.detector.clock == 0 {
			return mistake("input_audio_buffer_commit_empty", "", "Input audio buffer is empty, nothing to commit.")
		}
		return nil
	}
	if c.is(Audio) && c.handsFree() {
		return nil
	}
	length := audio.Duration(len(c.buffer)/2, c.inputRate())
	short := c.has(ShortRefused) && length < pick(c.is(OpenAI), 100*time.Millisecond, 500*time.Millisecond)
	c.lostCommit = length == 0 || short || c.has(SilenceRefused) && !loud(c.buffer)
	if c.lostCommit {
		// The audio stays in the buffer: nothing says that a refusal clears it.
		detail := pick(c.is(OpenAI), ". Expected at least 100ms of audio.", ", or have no audio.")
		return mistake("input_audio_buffer_commit_empty", "", "Error committing input audio buffer: buffer too small%s", detail).
			excusedIf(length > 0 || c.handsFree())
	}
	item := c.takeAudio(len(c.buffer))
	c.addSpoken(item)
	c.transcribe(item, true)
	return nil
}

func (c *conn) clear() {
	if !c.is(Audio) || !c.handsFree() {
		c.buffer, c.detector = nil, detector{clock: c.detector.clock}
		c.send("input_audio_buffer.cleared", object{})
	}
}

func (c *conn) detect(speech bool) {
	d := &c.detector
	d.clock += window
	if speech {
		d.speech, d.silence = d.speech+window, 0
		if d.itemID == "" && d.speech >= pick(c.is(SpeechToSpeech), 384*time.Millisecond, window) {
			c.speechStarted()
		}
		return
	}
	d.silence += window
	limit := pick(c.smartTurn(), 0, intAt(c.turnDetection(), "silence_duration_ms"))
	switch {
	case d.silence < time.Duration(cmp.Or(limit, pick(c.is(SpeechToSpeech), 64, 800)))*time.Millisecond:
	case d.itemID != "":
		c.speechStopped()
	default:
		stale := max(0, d.scanned-c.inputBytes(prefix))
		c.buffer, d.scanned, d.speech = c.buffer[stale:], d.scanned-stale, 0
	}
}

func (c *conn) speechStarted() {
	d := &c.detector
	d.itemID = c.newID("item")
	if r := c.reply; r != nil && c.is(SpeechToSpeech) && r.turn != nil && !r.created {
		d.itemID = r.turn.ID // the turn resumes, and its reply is not used up
		c.replies = slices.Insert(c.replies, 0, r.script)
	}
	interrupt := func() {
		if c.reply != nil && c.turnDetection()["interrupt_response"] != false {
			c.finish("cancelled", object{"reason": "turn_detected"})
		}
	}
	if c.is(SpeechToSpeech) || c.has(InterruptSwap) {
		interrupt()
	}
	c.send("input_audio_buffer.speech_started", object{"item_id": d.itemID, "audio_start_ms": (d.clock - d.speech).Milliseconds()})
	interrupt()
}

func (c *conn) speechStopped() {
	stopped := object{"item_id": c.detector.itemID, "audio_end_ms": c.detector.clock.Milliseconds()}
	item := c.takeAudio(c.detector.scanned)
	if item.Text == Ambient && c.smartTurn() {
		c.rejectSound(item, stopped)
		return
	}
	if !c.is(OpenAI) {
		c.sendAll(c.drafts(item))
	}
	c.send("input_audio_buffer.speech_stopped", stopped)
	c.addSpoken(item)
	c.transcribe(item, c.is(OpenAI))
	if c.reply == nil && (c.is(SpeechToSpeech) || c.turnDetection()["create_response"] != false) {
		c.respond(nil, item)
	}
}

func (c *conn) rejectSound(item *Item, stopped object) {
	if !c.has(AmbientEvents) {
		c.send("input_audio_buffer.speech_stopped", with(stopped, object{"reason": "turn_invalid"}))
		return
	}
	c.send("conversation.item.ambient_audio_transcription.delta", object{"item_id": item.ID, "text": "", "stash": "Hm"})
	c.send("conversation.item.ambient_audio_transcription.completed", object{"item_id": item.ID, "transcript": "Hm."})
}

// takeAudio makes a user message of the buffer's first n bytes.
func (c *conn) takeAudio(n int) *Item {
	item := &Item{ID: cmp.Or(c.detector.itemID, c.newID("item")), Type: "message", Role: "user", Audio: audio.Duration(n/2, c.inputRate())}
	if loud(c.buffer[:n]) {
		item.Text = shift(&c.transcripts, DefaultTranscript)
	}
	c.committed = append(c.committed, audio.Samples(c.buffer[:n]))
	c.buffer, c.detector = c.buffer[n:], detector{clock: c.detector.clock}
	return item
}

func (c *conn) addSpoken(item *Item) {
	if c.has(ForgetsCalls) {
		for _, call := range c.openCalls() {
			c.gone[call.CallID] = true
			c.remove(call)
		}
	}
	c.fresh, c.lostOutput = true, false
	switch earlier := c.item(item.ID); {
	case earlier != nil:
		earlier.Text, earlier.Audio = earlier.Text+" "+item.Text, earlier.Audio+item.Audio
		*item = *earlier
	case c.is(SpeechToSpeech):
		c.items = append(c.items, item)
	default:
		c.send("input_audio_buffer.committed", object{"item_id": item.ID})
		c.insert(len(c.items), item, object{"type": "message", "role": "user", "content": []object{{"type": "input_audio"}}})
	}
}
