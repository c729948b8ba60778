package realtime

import (
	"encoding/json"
	"time"

	"qwenaudio/internal/api"
)

// A setup is the part of a session that can differ between turns.
type setup struct {
	instructions string
	tools        []function
	silent       bool
	endAfter     time.Duration // the pause at which the service ends a turn; 0 leaves that to us
}

type function struct {
	Type        string          `json:"type,omitempty"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}

// turnDetection is null, not absent, to turn detection off.
type turnDetection time.Duration

func (d turnDetection) MarshalJSON() ([]byte, error) {
	if d == 0 {
		return []byte("null"), nil
	}
	return json.Marshal(struct {
		Type      string `json:"type"`
		SilenceMs int64  `json:"silence_duration_ms"`
	}{"server_vad", time.Duration(d).Milliseconds()})
}

type transcription struct {
	Model string `json:"model"`
}

// sessionUpdate moves a session from was, which is nil at first, to want.
// It repeats nothing that a service may have locked.
func (s *service) sessionUpdate(was *setup, want setup) clientFrame {
	var detection *turnDetection
	if was == nil || was.endAfter != want.endAfter {
		detection = new(turnDetection(want.endAfter))
	}
	if s.Dialect == "dashscope" {
		return clientFrame{Type: updateSession, Session: s.dashScopeSession(want, detection, was == nil)}
	}
	return clientFrame{Type: updateSession, Session: s.openAISession(want, detection, was == nil)}
}

type dashScopeSession struct {
	Modalities    []string        `json:"modalities"`
	Instructions  string          `json:"instructions"`
	Tools         []dashScopeTool `json:"tools"`
	TurnDetection *turnDetection  `json:"turn_detection,omitempty"`
	Voice         string          `json:"voice,omitempty"`
	InputFormat   string          `json:"input_audio_format,omitempty"`
	OutputFormat  string          `json:"output_audio_format,omitempty"`
	Transcription transcription   `json:"input_audio_transcription,omitzero"`
}

type dashScopeTool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

func (s *service) dashScopeSession(want setup, detection *turnDetection, first bool) dashScopeSession {
	session := dashScopeSession{Modalities: []string{"text"}, Instructions: want.instructions, Tools: []dashScopeTool{}, TurnDetection: detection}
	if !want.silent {
		session.Modalities = append(session.Modalities, "audio")
	}
	for _, tool := range want.tools {
		session.Tools = append(session.Tools, dashScopeTool{"function", tool})
	}
	if first {
		session.Voice, session.InputFormat, session.OutputFormat, session.Transcription.Model = s.voice, "pcm", "pcm", s.Transcriber
	}
	return session
}

type openAISession struct {
	Type         string     `json:"type"`
	Modalities   []string   `json:"output_modalities"`
	Instructions string     `json:"instructions"`
	Tools        []function `json:"tools"`
	Audio        struct {
		Input struct {
			Format        audioFormat    `json:"format,omitzero"`
			Transcription transcription  `json:"transcription,omitzero"`
			TurnDetection *turnDetection `json:"turn_detection,omitempty"`
		} `json:"input,omitzero"`
		Output struct {
			Format audioFormat `json:"format"`
			Voice  string      `json:"voice,omitempty"`
		} `json:"output,omitzero"`
	} `json:"audio,omitzero"`
}

type audioFormat struct {
	Type string `json:"type"`
	Rate int    `json:"rate"`
}

func (s *service) openAISession(want setup, detection *turnDetection, first bool) openAISession {
	session := openAISession{Type: "realtime", Modalities: []string{"audio"}, Instructions: want.instructions, Tools: []function{}}
	if want.silent {
		session.Modalities = []string{"text"}
	}
	for _, tool := range want.tools {
		tool.Type = "function"
		session.Tools = append(session.Tools, tool)
	}
	input, output := &session.Audio.Input, &session.Audio.Output
	input.TurnDetection = detection
	if first {
		// This is the only rate that may be declared. speech-to-speech takes no format to mean 16 kHz.
		pcm := audioFormat{"audio/pcm", api.OutputRate}
		if s.InputRate == pcm.Rate {
			input.Format = pcm
		}
		input.Transcription.Model, output.Format, output.Voice = s.Transcriber, pcm, s.voice
	}
	return session
}
