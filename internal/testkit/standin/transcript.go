package standin

import (
	"strings"
	"time"
)

const transcription = "conversation.item.input_audio_transcription."

// A late transcript waits this long for a response to start, and then for its end.
const lateTranscriptDelay = 300 * time.Millisecond

func (c *conn) transcribes() bool {
	return c.is(SpeechToSpeech) || at(c.session, c.dialect.transcription) != nil
}

func (c *conn) transcribe(item *Item, withDrafts bool) {
	if !c.transcribes() {
		return
	}
	if withDrafts {
		c.sendAll(c.drafts(item))
	}
	final := object{"type": transcription + "completed", "transcript": item.Text}
	if item.Text == Unintelligible {
		final = object{"type": transcription + "failed", "error": object{"code": "transcription_failed", "message": "The audio could not be transcribed."}}
	} else if !c.is(dashScope) {
		final["usage"] = object{"type": "duration", "seconds": item.Audio.Seconds()}
	}
	c.lateEvents = append(c.lateEvents, with(final, object{"item_id": item.ID, "content_index": 0}))
	if !c.has(LateTranscript) {
		c.sendLateEvents()
		return
	}
	c.after(lateTranscriptDelay, c.sendLateEvents)
}

func (c *conn) sendLateEvents() {
	if c.reply == nil || !c.has(LateTranscript) {
		c.sendAll(c.lateEvents)
		c.lateEvents = nil
	}
}

func (c *conn) sendAll(events []object) {
	for _, event := range events {
		c.send(textAt(event, "type"), event)
	}
}

// drafts are a word each. DashScope's replace the last one; the others' add to it.
func (c *conn) drafts(item *Item) []object {
	if !c.transcribes() || c.has(NoDrafts) || item.Text == Unintelligible {
		return nil
	}
	var events []object
	settled := ""
	for _, word := range words(item.Text) {
		draft := pick(c.is(dashScope), object{"text": settled, "stash": word}, object{"delta": word})
		events = append(events, with(draft, object{"type": transcription + "delta", "item_id": item.ID, "content_index": 0}))
		settled = pick(c.has(DraftRestarts) && endsSentence(word), "", settled+word)
	}
	return events
}

// words splits text before each space, so that the pieces join up again.
func words(text string) []string {
	if text == "" {
		return nil
	}
	pieces := strings.Split(text, " ")
	for i := 1; i < len(pieces); i++ {
		pieces[i] = " " + pieces[i]
	}
	return pieces
}

func endsSentence(word string) bool { return strings.TrimRight(word, ".?!。？！") != word }
