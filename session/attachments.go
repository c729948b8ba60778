package session

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"qwenaudio/internal/api"
	"qwenaudio/internal/attach"
	"qwenaudio/internal/safefile"
)

// An Attachment is a file that the user sent with a turn.
type Attachment struct {
	Name string `json:"name"`
	MIME string `json:"mime"`
	// Path is our copy of it, or its http(s) address; empty if conversations are not stored.
	Path string `json:"path,omitempty"`
	// Data is there only in the turn that it came with.
	Data []byte `json:"-"`
}

// Mention is how a model is told of attachments whose content it is not given; empty if there are none.
func Mention(attachments []Attachment) string {
	if len(attachments) == 0 {
		return ""
	}
	names := make([]string, len(attachments))
	for i, attachment := range attachments {
		names[i] = fmt.Sprintf("%q", attachment.Name)
	}
	return "[Attached, and you see only the names: " + strings.Join(names, ", ") + "]"
}

// WithMention is the user's words, followed by the Mention.
func WithMention(words string, attachments []Attachment) string {
	return strings.TrimSpace(words + "\n" + Mention(attachments))
}

func attachmentNames(attachments []Attachment) (names []string) {
	for _, attachment := range attachments {
		names = append(names, attachment.Name)
	}
	return names
}

// unpack splits a message into its text and its files.
func unpack(parts []api.Part) (text string, attachments []Attachment, err error) {
	text, files, err := attach.Unpack(parts)
	for _, file := range files {
		attachments = append(attachments, Attachment{Name: file.Name, MIME: file.MIME, Path: file.Link, Data: file.Data})
	}
	return text, attachments, err
}

// keep stores the attachments' content beside the journal, and returns them as the history holds them.
func (j *journal) keep(attachments []Attachment, store bool) (kept []Attachment, err error) {
	for _, attachment := range attachments {
		if store && attachment.Path == "" {
			attachment.Path = filepath.Join(strings.TrimSuffix(j.path, journalSuffix)+".files", fmt.Sprintf("%x", sha256.Sum256(attachment.Data)))
			if failed := safefile.Create(attachment.Path, attachment.Data); failed != nil && !errors.Is(failed, fs.ErrExist) {
				attachment.Path, err = "", failed
			}
		}
		attachment.Data = nil
		kept = append(kept, attachment)
	}
	return kept, err
}
