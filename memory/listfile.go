package memory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/textfile"
)

const (
	listsVersion  = 1
	maxListsBytes = 16 << 20
)

// A List is one of the named lists.
type List struct {
	Name      string
	Items     []Item
	UpdatedAt int64

	key       string
	createdAt int64
	stored    object
}

// An Item is one thing on a list.
type Item struct {
	ID   string `json:"id"`
	Text string `json:"text"`

	stored json.RawMessage
}

func newItem(text string) Item {
	item := Item{ID: itemID(text), Text: text}
	item.stored = raw(struct {
		Item
		AddedAt int64 `json:"addedAt"`
	}{item, time.Now().UnixMilli()})
	return item
}

func itemID(text string) string { return "item_" + digest(text, 12) }

// An object keeps the fields that we do not know.
type object map[string]json.RawMessage

func raw(value any) json.RawMessage {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // it is plain values, or JSON that was read
	return encoded.Bytes()
}

// A listFile is the Node edition's frontend-notes.json, in which only one owner's lists are ours.
type listFile struct{ path, owner string }

// listContent is the file taken apart.
type listContent struct {
	top, owners, access object
	lists               []List
}

func (f listFile) read() ([]List, error) {
	content, err := safefile.Read(f.path, maxListsBytes)
	if err != nil {
		return nil, err
	}
	parsed, err := f.parse(content)
	return parsed.lists, err
}

func (f listFile) parse(content []byte) (listContent, error) {
	parsed := listContent{top: object{}, owners: object{}, access: object{}}
	text, _, err := textfile.Decode(f.path, content)
	if err != nil || strings.TrimSpace(text) == "" {
		return parsed, err
	}
	var version int
	var ours map[string]object
	err = fastjson.Unmarshal([]byte(text), &parsed.top)
	err = errors.Join(err, parsed.top.get("version", &version), parsed.top.get("owners", &parsed.owners), parsed.top.get("ownerAccess", &parsed.access))
	if err = errors.Join(err, parsed.owners.get(f.owner, &ours)); err == nil && version != listsVersion {
		err = fmt.Errorf("its version is %d, not %d", version, listsVersion)
	}
	for _, key := range slices.Sorted(maps.Keys(ours)) {
		list, listErr := parseList(key, ours[key])
		parsed.lists, err = append(parsed.lists, list), errors.Join(err, listErr)
	}
	if err != nil {
		return listContent{}, fmt.Errorf("%s cannot be read, so it is left alone: repair it or move it away (%s)", f.path, plain.Clip(plain.Line(err.Error()), 200))
	}
	slices.SortStableFunc(parsed.lists, func(a, b List) int { return cmp.Compare(a.createdAt, b.createdAt) })
	return parsed, nil
}

// get leaves value as it is if the field is missing or null.
func (o object) get(name string, value any) error {
	if len(o[name]) == 0 || string(o[name]) == "null" {
		return nil
	}
	return fastjson.Unmarshal(o[name], value)
}

// time is 0 for what is not a number, since a time only orders the lists.
func (o object) time(name string) int64 {
	var number json.Number
	_ = o.get(name, &number)
	ms, _ := number.Float64()
	return int64(ms)
}

func parseList(key string, stored object) (List, error) {
	list := List{key: key, stored: stored}
	var items []json.RawMessage
	err := errors.Join(stored.get("name", &list.Name), stored.get("items", &items))
	list.createdAt, list.UpdatedAt = stored.time("createdAt"), stored.time("updatedAt")
	list.Name = plain.Line(cmp.Or(list.Name, key))
	for _, encoded := range items {
		item := Item{stored: encoded}
		if fastjson.Unmarshal(encoded, &item.Text) != nil {
			err = errors.Join(err, fastjson.Unmarshal(encoded, &item))
		}
		if item.Text = plain.Line(item.Text); item.Text != "" {
			item.ID = cmp.Or(item.ID, itemID(item.Text))
			list.Items = append(list.Items, item)
		}
	}
	return list, err
}

// update may call change more than once. It writes only if a list has changed.
func (f listFile) update(change func([]List) ([]List, error)) error {
	return safefile.Update(f.path, maxListsBytes, func(content []byte) ([]byte, error) {
		parsed, err := f.parse(content)
		if err != nil {
			return nil, err
		}
		before := listTexts(parsed.lists)
		lists, err := change(parsed.lists)
		if err != nil || maps.Equal(before, listTexts(lists)) {
			return content, err
		}
		now, ours := time.Now().UnixMilli(), map[string]object{}
		for _, list := range lists {
			if list.text() != before[list.Name] {
				list.store(now)
			}
			ours[cmp.Or(list.key, strings.ToLower(list.Name))] = list.stored
		}
		parsed.owners[f.owner], parsed.access[f.owner] = raw(ours), raw(now)
		parsed.top["version"], parsed.top["owners"], parsed.top["ownerAccess"] = raw(listsVersion), raw(parsed.owners), raw(parsed.access)
		return raw(parsed.top), nil
	})
}

func (l *List) store(now int64) {
	if l.stored == nil {
		l.stored = object{"name": raw(l.Name), "createdAt": raw(now)}
	}
	items := []json.RawMessage{}
	for _, item := range l.Items {
		items = append(items, item.stored)
	}
	l.stored["items"], l.stored["updatedAt"] = raw(items), raw(now)
}

// Texts is what the items say.
func (l List) Texts() []string {
	texts := []string{}
	for _, item := range l.Items {
		texts = append(texts, item.Text)
	}
	return texts
}

// setTexts keeps what is stored of the items that stay.
func (l *List) setTexts(texts []string) {
	var items []Item
	for _, text := range texts {
		if at := slices.IndexFunc(l.Items, func(item Item) bool { return item.Text == text }); at >= 0 {
			items = append(items, l.Items[at])
		} else if !slices.ContainsFunc(items, func(item Item) bool { return item.Text == text }) {
			items = append(items, newItem(text))
		}
	}
	l.Items = items
}

// text is the list as the history knows it.
func (l List) text() string {
	return strings.Join(append([]string{"# " + l.Name}, l.Texts()...), "\n- ") + "\n"
}

func listTexts(lists []List) map[string]string {
	texts := map[string]string{}
	for _, list := range lists {
		texts[list.Name] = list.text()
	}
	return texts
}

// itemsIn takes the items from lines of a list's text.
func itemsIn(lines []string) (items []string) {
	for _, line := range lines {
		if item, ok := strings.CutPrefix(line, "- "); ok {
			items = append(items, item)
		}
	}
	return items
}
