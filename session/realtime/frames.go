package realtime

import (
	"cmp"

	"qwenaudio/internal/usage"
)

// A clientFrame is one event that we send.
type clientFrame struct {
	Type    string `json:"type"`
	Session any    `json:"session,omitempty"` // in the service's dialect
	Audio   []byte `json:"audio,omitempty"`
	Image   []byte `json:"image,omitempty"`
	Item    *item  `json:"item,omitempty"`
	ItemID  string `json:"item_id,omitempty"`
	*truncation
}

type truncation struct {
	ContentIndex int `json:"content_index"`
	AudioEndMs   int `json:"audio_end_ms"`
}

const (
	updateSession  = "session.update"
	appendAudio    = "input_audio_buffer.append"
	appendImage    = "input_image_buffer.append"
	commitAudio    = "input_audio_buffer.commit"
	clearAudio     = "input_audio_buffer.clear"
	createItem     = "conversation.item.create"
	deleteItem     = "conversation.item.delete"
	truncateItem   = "conversation.item.truncate"
	createResponse = "response.create"
	cancelResponse = "response.cancel"
)

// An item is one entry of the service's conversation. We give none an id, since the services treat ids differently.
type item struct {
	Type      string    `json:"type"`
	Role      string    `json:"role,omitempty"`
	Content   []content `json:"content,omitempty"`
	CallID    string    `json:"call_id,omitempty"`
	Name      string    `json:"name,omitempty"`
	Arguments string    `json:"arguments,omitempty"`
	Output    string    `json:"output,omitempty"`
}

type content struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
}

const (
	messageItem = "message"
	callItem    = "function_call"
	outputItem  = "function_call_output"
)

func userMessage(text string) item {
	return item{Type: messageItem, Role: "user", Content: []content{{Type: "input_text", Text: text}}}
}

func assistantMessage(text string) item {
	return item{Type: messageItem, Role: "assistant", Content: []content{{Type: "output_text", Text: text}}}
}

// A serverFrame is the parts that we read of any event that a service sends.
type serverFrame struct {
	Type       string `json:"type"`
	ResponseID string `json:"response_id"`
	ItemID     string `json:"item_id"`
	AudioEndMs int    `json:"audio_end_ms"` // of all that the session was sent

	Delta      string `json:"delta"`
	Text       string `json:"text"`
	Stash      string `json:"stash"` // the unsettled end of a transcript
	Transcript string `json:"transcript"`

	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`

	Item struct {
		ID, Type, Name string
	} `json:"item"`
	Response response  `json:"response"`
	Error    complaint `json:"error"`

	// DashScope also complains in frames that have only these.
	Code    string `json:"code"`
	Message string `json:"message"`
}

const (
	sessionCreated   = "session.created"
	sessionUpdated   = "session.updated"
	speechStarted    = "input_audio_buffer.speech_started"
	speechStopped    = "input_audio_buffer.speech_stopped"
	audioCommitted   = "input_audio_buffer.committed"
	audioCleared     = "input_audio_buffer.cleared"
	itemCreated      = "conversation.item.created"
	transcriptGrew   = "conversation.item.input_audio_transcription.delta"
	transcriptDone   = "conversation.item.input_audio_transcription.completed"
	transcriptFailed = "conversation.item.input_audio_transcription.failed"
	responseCreated  = "response.created"
	outputAdded      = "response.output_item.added"
	audioGrew        = "response.audio.delta"
	textGrew         = "response.text.delta"
	textDone         = "response.text.done"
	argumentsDone    = "response.function_call_arguments.done"
	responseDone     = "response.done"
	errorFrame       = "error"
)

// commonName gives one name to events that mean the same to us.
func commonName(frameType string) string {
	switch frameType {
	case "conversation.item.added":
		return itemCreated
	case "response.output_audio.delta":
		return audioGrew
	case "response.audio_transcript.delta", "response.output_audio_transcript.delta", "response.output_text.delta":
		return textGrew
	case "response.audio_transcript.done", "response.output_audio_transcript.done", "response.output_text.done":
		return textDone
	}
	return frameType
}

type response struct {
	ID      string `json:"id"`
	Status  string `json:"status"`
	Details struct {
		Reason string    `json:"reason"`
		Error  complaint `json:"error"`
	} `json:"status_details"`
	Usage *tokenCounts `json:"usage"`
}

type complaint struct {
	Type, Code, Message, Param string
}

// tokenCounts has OpenAI's spelling of the details, and DashScope's.
type tokenCounts struct {
	Input         int          `json:"input_tokens"`
	Output        int          `json:"output_tokens"`
	InputDetail   tokenDetails `json:"input_token_details"`
	OutputDetail  tokenDetails `json:"output_token_details"`
	InputDetails  tokenDetails `json:"input_tokens_details"`
	OutputDetails tokenDetails `json:"output_tokens_details"`
}

type tokenDetails struct {
	Audio  int `json:"audio_tokens"`
	Cached int `json:"cached_tokens"`
}

func (c tokenCounts) tokens() usage.Tokens {
	input, output := cmp.Or(c.InputDetail, c.InputDetails), cmp.Or(c.OutputDetail, c.OutputDetails)
	return usage.Tokens{Input: c.Input, Output: c.Output, InputAudio: input.Audio, OutputAudio: output.Audio, Cached: input.Cached}
}
