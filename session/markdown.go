package session

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

// Markdown is the conversation as a document, with its times in zone.
func (s Stored) Markdown(zone *time.Location) string {
	var page strings.Builder
	fmt.Fprintf(&page, "# %s\n\n- Conversation: %s\n", literal(cmp.Or(s.Title(), s.ID)), literal(s.ID))
	if s.Directory != "" {
		fmt.Fprintf(&page, "- Directory: %s\n", literal(s.Directory))
	}
	for i, exchange := range s.Exchanges {
		for _, message := range exchange.Messages() {
			writeMessage(&page, message, zone)
		}
		if exchange.Cleared && (i+1 == len(s.Exchanges) || !s.Exchanges[i+1].Cleared) {
			page.WriteString("\n*The conversation was cleared here.*\n")
		}
	}
	return plain.Text(page.String())
}

func writeMessage(page *strings.Builder, message api.Message, zone *time.Location) {
	heading := "Assistant"
	if message.Role == api.User {
		heading = "You"
	}
	if message.At != 0 && (message.Role == api.User || message.Origin != "") {
		heading += ", " + time.UnixMilli(message.At).In(zone).Format("2006-01-02 15:04")
	}
	fmt.Fprintf(page, "\n## %s\n", heading)
	switch {
	case message.Content != "":
		fmt.Fprintf(page, "\n%s\n", withFenceClosed(message.Content))
	case len(message.Attachments) == 0:
		page.WriteString("\n*Speech that was not transcribed.*\n")
	}
	if len(message.Attachments) > 0 {
		fmt.Fprintf(page, "\nAttached: %s\n", literal(strings.Join(message.Attachments, ", ")))
	}
	if message.Interrupted {
		page.WriteString("\n*Interrupted.*\n")
	}
	if len(message.Citations) > 0 {
		page.WriteString("\nSources:\n\n")
	}
	for _, source := range message.Citations {
		address := strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C").Replace(plain.Line(source.URL))
		fmt.Fprintf(page, "%d. [%s](<%s>)\n", source.Number, literal(cmp.Or(source.Title, source.URL)), address)
	}
}

// withFenceClosed keeps an answer that broke off inside a block of code from swallowing the rest of the page.
func withFenceClosed(text string) string {
	open := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		rest := strings.TrimLeft(line, "`")
		switch fence := line[:len(line)-len(rest)]; {
		case open == "" && len(fence) >= 3 && !strings.Contains(rest, "`"):
			open = fence
		case len(fence) >= len(open) && rest == "":
			open = ""
		}
	}
	return strings.TrimRight(text+"\n"+open, "\n")
}

// literal keeps a title or a name from being read as markup.
func literal(text string) string {
	var escaped strings.Builder
	for _, r := range plain.Line(text) {
		if strings.ContainsRune("\\`*_[]<>", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
