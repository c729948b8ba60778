package config

import (
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"qwenaudio/internal/proc"
	"qwenaudio/internal/transport"
)

// Away from the desk.
var (
	MatrixHomeserver = &Setting{Name: "QWEN_AUDIO_MATRIX_HOMESERVER", kind: homeserver,
		Help: "The Matrix homeserver of the assistant's account, such as `https://matrix.example.org`. Unset, Matrix is off."}
	MatrixUser = &Setting{Name: "QWEN_AUDIO_MATRIX_USER_ID", kind: matrixID,
		Help: "That account, such as `@assistant:example.org`."}
	MatrixToken = &Setting{Name: "QWEN_AUDIO_MATRIX_ACCESS_TOKEN", Secret: true, kind: token,
		Help: "Its access token."}
	MatrixAllowFrom = &Setting{Name: "QWEN_AUDIO_MATRIX_ALLOW_FROM", kind: matrixIDs,
		Help: "The user ids that are heard, with commas between them. Each can do all that you can. Unset, nobody is."}
	MatrixPrefix = &Setting{Name: "QWEN_AUDIO_MATRIX_BOT_PREFIX",
		Help: "Put before each of the assistant's messages, such as `[BOT]`."}
	NotifyCommand = &Setting{Name: "QWEN_AUDIO_NOTIFY_COMMAND", kind: commandLine,
		Help: "Run for each result, reminder and request when nobody is at a screen, with the text on its standard input."}
)

var channelSection = Section{"Away from the desk", []*Setting{MatrixHomeserver, MatrixUser, MatrixToken, MatrixAllowFrom, MatrixPrefix, NotifyCommand}}

// Channel is the file that holds where a chat channel has got to.
func (d Dirs) Channel(name string) string { return filepath.Join(d.Runtime, "channels", name+".json") }

// MatrixSenders lists the user ids that are heard.
func (v Values) MatrixSenders() []string { return listItems(v.Get(MatrixAllowFrom)) }

func listItems(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", \t\r\n\"", r) })
}

func homeserver(value, base string) (string, error) {
	value, err := address("https", "http")(value, base)
	if parsed, _ := url.Parse(value); err == nil && parsed.Scheme == "http" && !transport.IsLoopback(parsed.Hostname()) {
		return "", errors.New("must start with https:// unless it is on this machine, since the access token is sent there")
	}
	return value, err
}

func isMatrixID(id string) bool {
	name, server, _ := strings.Cut(id, ":")
	return len(name) > 1 && name[0] == '@' && server != "" && !strings.ContainsAny(id, "*, ")
}

func matrixID(value, _ string) (string, error) {
	if !isMatrixID(value) {
		return "", errors.New("must be a whole user id, such as @name:example.org")
	}
	return value, nil
}

func matrixIDs(value, _ string) (string, error) {
	if strings.HasPrefix(value, "[") { // a JSON list, as in CoPaw
		value = strings.TrimSuffix(value[1:], "]")
	}
	ids := listItems(value)
	if slices.ContainsFunc(ids, func(id string) bool { return !isMatrixID(id) }) {
		return "", errors.New("must be whole user ids, such as @name:example.org, with commas between them")
	}
	return strings.Join(ids, ","), nil
}

func commandLine(value, _ string) (string, error) {
	if words, err := proc.Words(value); err != nil || len(words) == 0 {
		return "", errors.New("must be a command and its arguments, with every quote closed")
	}
	return value, nil
}
