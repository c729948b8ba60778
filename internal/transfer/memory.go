package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qwenaudio/assets"
	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
	"qwenaudio/memory"
)

// maxDocumentBytes is well past every document's own limit, which takes longer to check.
const maxDocumentBytes = 128 << 10

// heartbeatDocument is the one that is not memory's, and so has neither a template nor a history.
const heartbeatDocument = "heartbeat"

func documentPaths(dirs config.Dirs, values config.Values) map[string]string {
	paths := memory.PathsOf(values)
	return map[string]string{
		api.AssistantDocument: paths.Assistant, api.UserDocument: paths.User, api.MemoryDocument: paths.Facts, heartbeatDocument: dirs.Heartbeat(),
	}
}

// readDocument is empty for one that nobody has written in, so that a template never replaces a real document.
func readDocument(name, path string) (string, error) {
	text, err := textfile.Read(path)
	if text = textfile.Unix(text); strings.TrimSpace(text) == "" || name != heartbeatDocument && text == string(assets.Template(strings.ToUpper(name)+".md")) {
		return "", err
	}
	return text, err
}

func (e *exporter) documents() map[string]string {
	paths, taken := documentPaths(e.Dirs, e.Values), map[string]string{}
	for _, name := range picked(e.pick, documentsSection, paths) {
		text, err := readDocument(name, paths[name])
		public, secret := e.secrets.sift(text)
		if e.errs = append(e.errs, err); strings.TrimSpace(public) != "" {
			taken[name] = public
		}
		if secret != "" {
			e.notef("documents/%s: lines that may hold a secret are left out (%d)", name, len(textfile.Lines(secret)))
		}
	}
	return taken
}

func (p *planner) document(name, text string) (Change, error) {
	path, isDocument := documentPaths(p.Dirs, p.Values)[name]
	switch text = textfile.Unix(text); {
	case !isDocument:
		return Change{}, errors.New("there is no such document: use user, memory, assistant or heartbeat")
	case strings.TrimSpace(text) == "":
		return Change{}, errors.New("it is empty, and an import removes nothing")
	case len(text) > maxDocumentBytes:
		return Change{}, errors.New("it is too long for a document")
	}
	old, err := readDocument(name, path)
	public, secret := p.secrets.sift(old)
	change := newChange(documentsSection, name, old != "", public == text)
	if err != nil || !change.Writes() {
		return change, err
	}
	if _, brought := p.secrets.sift(text); brought != "" {
		return change, errors.New("it holds what looks like a password or key, and those are never stored: delete that line")
	}
	change.Details = diffLines(public, text)
	if secret != "" {
		change.detailf("the lines here that hold a secret stay, at the end")
	}
	if name == heartbeatDocument {
		change.alertf(CommandAlert, "an agent follows it unattended while the heartbeat is on")
		change.write = func(_ context.Context, to Target) error { return writeText(to.Dirs.Heartbeat(), text+secret) }
		return change, nil
	}
	change.write = func(ctx context.Context, to Target) error {
		before, err := textfile.Read(documentPaths(to.Dirs, to.Values)[name])
		if err == nil {
			content := strings.ReplaceAll(text+secret, "\n", textfile.LineEnd(before))
			_, err = to.Memory.AcceptTidying(ctx, api.Tidying{Document: name, Revision: memory.Revision(before), Content: content})
		}
		return err
	}
	return change, nil
}

func (h home) readLists() (map[string][]string, error) {
	lists, err := storeOf(h.Dirs, h.Values).Lists()
	byName := map[string][]string{}
	for _, list := range lists {
		byName[list.Name] = list.Texts()
	}
	return byName, err
}

// publicItems reads each item after its list's name, which may be what says that it is a password.
func (h home) publicItems(list string, items []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return h.secrets.inProse(list + ": " + item) })
}

func (e *exporter) lists() map[string][]string {
	if !e.pick.opens(listsSection) {
		return nil
	}
	lists, err := e.readLists()
	e.errs = append(e.errs, err)
	taken := map[string][]string{}
	for _, name := range picked(e.pick, listsSection, lists) {
		public := e.publicItems(name, lists[name])
		if len(public) > 0 {
			taken[name] = public
		}
		if left := len(lists[name]) - len(public); left > 0 {
			e.notef("lists/%s: items that may hold a secret are left out (%d)", name, left)
		}
	}
	return taken
}

func (p *planner) list(name string, items []string) (Change, error) {
	if len(items) == 0 {
		return Change{}, errors.New("it is empty, and an import removes nothing")
	}
	lists, err := p.listsHere()
	var old []string
	present := false
	for local, texts := range lists {
		if sameWords(local, name) {
			old, present = texts, true
		}
	}
	added, removed := without(items, old), without(p.publicItems(name, old), items)
	change := newChange(listsSection, name, present, len(added)+len(removed) == 0)
	for _, item := range removed {
		change.detailf("-%s", item)
	}
	for _, item := range added {
		change.detailf("+%s", item)
	}
	change.write = func(ctx context.Context, to Target) error {
		for _, request := range []api.ListRequest{{Action: "remove", List: name, Items: removed}, {Action: "add", List: name, Items: added}} {
			if len(request.Items) == 0 {
				continue
			}
			if result, err := to.Memory.ChangeList(ctx, request); err != nil {
				return err
			} else if result.Status == memory.ListFull {
				return fmt.Errorf("it does not fit: %s", memory.ListLimits)
			}
		}
		return nil
	}
	return change, err
}

func sameWords(a, b string) bool { return strings.EqualFold(plain.Line(a), plain.Line(b)) }

func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return sameWords(item, other) })
	})
}
