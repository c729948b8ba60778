package standin

import (
	"fmt"
	"regexp"
	"slices"
)

// clientEvents is every event that a dialect takes, with its shape.
func clientEvents(d Dialect) map[string]rule {
	text, number := a[string](), a[float64]()
	session, response := openAIShapes(d)
	if d&dashScope != 0 {
		session, response = dashScopeShapes(d)
	}
	events := map[string]rule{}
	add := func(dialects Dialect, name string, f fields) {
		if d&dialects != 0 {
			events[name] = with(f, fields{"type!": text, "event_id": text}).check
		}
	}
	add(every, "session.update", fields{"session!": session.check})
	add(every, "input_audio_buffer.append", fields{"audio!": text})
	add(every, "input_audio_buffer.commit", fields{})
	add(hosted, "input_audio_buffer.clear", fields{})
	add(every, "conversation.item.create", fields{"item!": itemShape(d), "previous_item_id": text})
	add(Audio|OpenAI, "conversation.item.delete", fields{"item_id!": text})
	add(Audio|OpenAI, "conversation.item.retrieve", fields{"item_id!": text})
	add(every&^Omni, "conversation.item.truncate", fields{"item_id!": text, "content_index!": oneOf(0.0), "audio_end_ms!": number})
	add(every, "response.create", fields{"response": response.check})
	add(dashScope, "response.cancel", fields{})
	add(OpenAI|SpeechToSpeech, "response.cancel", fields{"response_id": text})
	return events
}

func itemShape(d Dialect) rule {
	text := a[string]()
	common := fields{"type!": text, "id": text, "object": oneOf("realtime.item"), "status": oneOf("completed", "incomplete", "in_progress")}
	words := fields{"type!": text, "text!": text}.check
	message := func(parts fields) rule {
		return with(common, fields{"role!": text, "content!": listOf(taggedBy("type", parts))}).check
	}
	user := fields{"input_text": words}
	if d&dashScope == 0 {
		user["input_image"] = fields{"type!": text, "image_url!": matching(`^data:image/(png|jpeg);base64,`), "detail": text}.check
	}
	return taggedBy("type", fields{
		"message": taggedBy("role", fields{
			"user": message(user), "system": message(fields{"input_text": words}), "assistant": message(fields{"output_text": words}),
		}),
		"function_call":        with(common, fields{"call_id": text, "name!": text, "arguments!": text}).check,
		"function_call_output": with(common, fields{"call_id!": text, "output!": text}).check,
	})
}

func matching(pattern string) rule { return satisfies(regexp.MustCompile(pattern).MatchString) }

func functionShape() fields {
	return fields{"name!": matching(`^[\w-]{1,64}$`), "description": a[string](), "parameters": a[object]()}
}

// modalities takes the combinations given, as fmt prints them.
func modalities(combinations ...string) rule {
	return satisfies(func(list []any) bool { return slices.Contains(combinations, fmt.Sprint(list)) })
}

func dashScopeShapes(d Dialect) (session, response fields) {
	text, flag, number := a[string](), a[bool](), a[float64]()
	outputs := modalities("[text]", "[text audio]", "[audio text]")
	detection := fields{"type!": oneOf("server_vad", "smart_turn", "smart_turn_v2"), "threshold": between(-1, 1), "silence_duration_ms": between(200, 6000)}
	session = fields{
		"modalities": outputs, "voice": text, "instructions": text, "enable_search": flag,
		"input_audio_format": oneOf("pcm"), "output_audio_format": oneOf("pcm"),
		"tools": listOf(fields{"type!": oneOf("function"), "function!": functionShape().check}.check),
	}
	if d == Audio {
		session["max_history_turns"] = between(1, 50)
	} else {
		detection = with(detection, fields{"type!": oneOf("server_vad", "semantic_vad"), "prefix_padding_ms": number, "create_response": flag, "interrupt_response": flag})
		format := fields{"type!": oneOf("pcm"), "sample_rate": oneOf[float64](8000, 16000, 24000, 48000)}
		session = with(session, fields{
			"temperature": number, "search_options": a[object](),
			"input_audio_transcription": orNull(fields{"model!": oneOf("qwen3-asr-flash-realtime")}.check),
			"audio":                     fields{"input": fields{"format": format.check}.check}.check,
		})
	}
	session["turn_detection"] = orNull(detection.check)
	// The last three are undocumented: they are taken, and may have no effect.
	return session, fields{"modalities": outputs, "voice": text, "instructions": text, "tool_choice": text, "conversation": text}
}

func openAIShapes(d Dialect) (session, response fields) {
	text, flag, number, anything := a[string](), a[bool](), a[float64](), a[any]()
	format := fields{"type!": oneOf("audio/pcm"), "rate": oneOf(24000.0)}.check
	detection := fields{"type!": text, "create_response": flag, "interrupt_response": flag}
	transcription := fields{"model": text, "language": text, "languages": listOf(text), "keywords": listOf(text), "prompt": text, "delay": text}
	input := fields{
		"format": format, "transcription": orNull(transcription.check), "noise_reduction": orNull(fields{"type": text}.check),
		"turn_detection": orNull(taggedBy("type", fields{
			"server_vad":   with(detection, fields{"threshold": between(0, 1), "prefix_padding_ms": number, "silence_duration_ms": number, "idle_timeout_ms": orNull(number)}).check,
			"semantic_vad": with(detection, fields{"eagerness": oneOf("low", "medium", "high", "auto")}).check,
		})),
	}
	output := fields{"format": format, "voice": text, "speed": between(0.25, 1.5)}
	common := fields{
		"instructions": text, "output_modalities": modalities("[audio]", "[text]"),
		"tools":       listOf(with(functionShape(), fields{"type!": oneOf("function")}).check),
		"tool_choice": anything, "parallel_tool_calls": flag, "reasoning": fields{"effort": text}.check, "max_output_tokens": anything,
	}
	session = with(common, fields{
		"type!": oneOf("realtime"), "model": text, "audio": fields{"input": input.check, "output": output.check}.check,
		"include": listOf(text), "tracing": orNull(anything), "truncation": anything,
	})
	return session, with(common, fields{
		"conversation": oneOf("auto", "none"), "metadata": orNull(a[object]()), "input": listOf(itemShape(d)),
		"audio": fields{"output": output.check}.check,
	})
}
