package talk

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/attach"
	"qwenaudio/internal/lang"
	"qwenaudio/tui/keys"
)

const mostPaths = 200

// filesRead is what a draft turned out to name.
type filesRead struct {
	turn           string // the recording that awaits the files, or "" if the draft is being sent
	draft, message string
	files          []api.Part
	onlyFiles      bool
	err            error
	sources        previewed
	unseen         bool // they hold something else than the user was shown
}

// A spokenTurn is our last recording, whose words may come long after it.
type spokenTurn struct {
	turn  string
	files []string
	draft string // to clear once it is heard

	awaitsFiles bool
}

// pathsFound is the ways to complete a mention.
type pathsFound struct {
	draft, mention string
	paths          []string
}

func (m *Model) mayNameFiles() bool { return strings.Contains(m.mentions(), "@") }

// readFiles goes by the draft as it is shown, so that a long paste cannot attach anything unseen.
func (m *Model) readFiles(turn string) tea.Cmd {
	read := filesRead{turn: turn, draft: m.composer.Typed(), message: m.composer.Message()}
	ctx, place, mentions, shown := m.options.Context, m.hotkey.place(), m.mentions(), m.preview
	return func() tea.Msg {
		look := previewed{shown.sources, shown.captured}
		if turn != "" || !shown.checked {
			look = capture(ctx, attach.Sources(mentions), place)
		}
		if read.sources, read.unseen, read.err = look, !slices.Equal(look.quotes, shown.quotes), look.err; look.err != nil {
			return read
		}
		files, rest, err := attach.Read(mentions, look.quotes...)
		read.files, read.onlyFiles, read.err = files, len(files) > 0 && rest == "", err
		return read
	}
}

func (m *Model) takeFiles(read filesRead) {
	if slices.Equal(read.sources.sources, m.preview.sources) {
		m.preview.captured = read.sources.captured
	}
	switch read.turn {
	case "":
		m.reading = false
		m.sendWithFiles(read)
	case m.turn:
		m.recordWithFiles(read)
	}
}

func (m *Model) sendWithFiles(read filesRead) {
	typedSince, kept := strings.CutPrefix(m.composer.Typed(), read.draft)
	switch {
	case read.err != nil:
		m.warn(lang.Text(read.err.Error()))
	case read.unseen:
		m.preview.checked = read.draft == m.preview.draft
		m.warn(fmt.Sprintf(m.words.LookFirst, m.keys.Key(keys.Send, true)))
	case kept && !m.talkKey.Recording():
		m.ask(pick(read.onlyFiles, "", read.message), read.files)
		m.composer.Set(read.draft)
		m.composer.Clear()
		m.composer.Set(typedSince)
	}
}

func (m *Model) recordWithFiles(read filesRead) {
	if read.err != nil {
		m.Interrupt()
		m.warn(lang.Text(read.err.Error()))
		return
	}
	m.line.Attach(read.turn, read.files)
	m.spoken.awaitsFiles = false
	m.spoken.files, m.spoken.draft = namesOf(read.files), pick(read.onlyFiles, read.draft, "")
}

// filesWent follows the news that our recording was heard.
func (m *Model) filesWent() {
	m.transcript.Attach(m.spoken.turn, m.spoken.files)
	if m.spoken.draft != "" && m.spoken.draft == m.composer.Typed() {
		m.composer.Clear()
	}
	m.spoken.draft = ""
}

func namesOf(files []api.Part) (names []string) {
	for _, file := range files {
		names = append(names, file.Filename)
	}
	return names
}

// pastePaths reports whether the paste was nothing but paths of files, and adds their mentions if so.
func (m *Model) pastePaths(paste string) bool {
	mentions := attach.Pasted(paste)
	if mentions == paste {
		return false
	}
	if before := m.composer.BeforeCursor(); m.mentionAtCursor() == "@" {
		m.composer.Replace("@", mentions)
	} else {
		m.composer.Replace("", pick(before == "" || strings.HasSuffix(before, " "), "", " ")+mentions)
	}
	return true
}

var openMention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s(（，。：\p{Han}])(@(?:"[^"]*|[^\s"]*))$`)
})

// mentionAtCursor returns the @path that is being typed, if one is.
func (m *Model) mentionAtCursor() string {
	if match := openMention().FindStringSubmatch(m.composer.BeforeCursor()); match != nil {
		return match[1]
	}
	return ""
}

func (m *Model) findPaths() tea.Cmd {
	found := pathsFound{draft: m.composer.Typed(), mention: m.mentionAtCursor()}
	if found.mention == "" {
		return nil
	}
	return func() tea.Msg {
		found.paths = attach.Complete(strings.TrimPrefix(found.mention[1:], `"`), mostPaths)
		return found
	}
}

func (m *Model) offerPaths(found pathsFound) {
	if found.draft != m.composer.Typed() || found.mention != m.mentionAtCursor() {
		return
	}
	var paths []completion
	for _, source := range attach.AllSources() {
		if mention := "@" + string(source); strings.HasPrefix(mention, found.mention) {
			paths = append(paths, completion{mention, m.words.Sources[source], mention + " "})
		}
	}
	for _, path := range found.paths {
		text := attach.Mention(path) + " "
		if strings.HasSuffix(path, "/") { // left open, to go on into the directory
			text = strings.TrimRight(text, `" `)
		}
		paths = append(paths, completion{label: path, text: text})
	}
	switch len(paths) {
	case 0:
		m.warn(fmt.Sprintf(m.text.Talk.NoSuchPath, found.mention[1:]))
	case 1:
		m.composer.Replace(found.mention, paths[0].text)
	default:
		m.menu = menu{draft: found.draft, mention: found.mention, paths: paths}
	}
}
