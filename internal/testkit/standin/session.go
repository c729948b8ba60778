package standin

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

func (c *conn) defaultSession(modelName string) object {
	var session object
	_ = json.Unmarshal([]byte(c.dialect.session), &session)
	session["id"], session["object"] = c.newID("sess"), "realtime.session"
	if c.is(hosted) {
		session["model"] = modelName
		pick(c.is(OpenAI), objectAt(session, "audio.output"), session)["voice"] = c.model.voices[0]
	}
	if c.is(OpenAI) {
		session["expires_at"] = time.Now().Add(c.lifetime()).Unix()
	}
	return session
}

// merged is base with an update applied. An object of another type replaces the old one.
func merged(base, update object) object {
	result := maps.Clone(base)
	for name, value := range update {
		old, next := as[object](base[name]), as[object](value)
		if old != nil && next != nil && old["type"] == next["type"] {
			value = merged(old, next)
		}
		result[name] = value
	}
	return result
}

// update applies all of a session.update or none of it.
func (c *conn) update(update object) *refusal {
	next := merged(c.session, update)
	changes := func(path string) bool { return !reflect.DeepEqual(at(c.session, path), at(next, path)) }
	if changes(c.dialect.voice) && c.configured && (c.is(Audio) || c.has(LockedVoice)) {
		if c.is(Audio) {
			c.violate("session.update: the voice is ignored after the first update")
		}
		next["voice"] = c.session["voice"]
	}
	voice := textAt(next, c.dialect.voice)
	switch {
	case c.is(hosted) && !slices.Contains(c.model.voices, voice) && !slices.Contains(c.options.Voices, voice):
		wording := pick(c.is(OpenAI), "Invalid value: '%s'. It is not a supported voice.",
			pick(c.has(OtherWording), "Voice '%s' is not supported.", "Unsupported voice: '%s'."))
		return mistake("invalid_value", "session."+c.dialect.voice, wording, voice).excusedIf(true)
	case c.is(OpenAI) && changes("model"):
		return mistake("invalid_value", "session.model", "The model cannot be changed.")
	case c.is(OpenAI) && c.spoke && changes(c.dialect.voice):
		return mistake("cannot_update_voice", "", "Cannot update a conversation's voice if assistant audio is present.")
	case next["enable_search"] == true && len(listAt(next, "tools")) > 0 && next["model"] != "qwen-audio-3.1-realtime-flash":
		return mistake("invalid_value", "session.enable_search", "enable_search cannot be used with tools.")
	case c.is(Omni) && c.heardAudio && changes("audio.input.format"):
		return mistake("invalid_value", "session.audio", "The input format cannot be changed after audio was sent.")
	case c.heardAudio && changes(c.dialect.turnDetection) && (c.is(Audio) || c.has(LockedTurnMode)):
		problem := mistake("invalid_value", "session.turn_detection", "turn_detection cannot be changed after audio was sent.")
		if !c.has(SilentLock) {
			return problem.excusedIf(c.is(Omni))
		}
		if c.is(Audio) {
			c.violate("session.update: %s", problem.message)
		}
		return nil
	}
	c.session, c.configured = next, true
	if !c.has(SilentUpdate) {
		c.send("session.updated", object{"session": next})
	}
	return nil
}

func (c *conn) inputRate() int {
	in, _ := c.options.Dialect.Rates()
	return cmp.Or(intAt(c.session, "audio.input.format.sample_rate"), c.declaredRate("input"), in)
}

func (c *conn) outputRate() int {
	_, out := c.options.Dialect.Rates()
	return cmp.Or(c.declaredRate("output"), out)
}

func (c *conn) declaredRate(direction string) int {
	return pick(textAt(c.session, "audio."+direction+".format.type") == "audio/pcm", 24000, 0)
}

func (c *conn) turnDetection() object { return objectAt(c.session, c.dialect.turnDetection) }

func (c *conn) handsFree() bool { return c.is(SpeechToSpeech) || c.turnDetection() != nil }

func (c *conn) smartTurn() bool {
	return strings.HasPrefix(textAt(c.turnDetection(), "type"), "smart_turn")
}
