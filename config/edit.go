package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

// Changes give keys of config.env new values. An empty one removes its key.
type Changes map[string]string

// Prepare checks one change, and returns it as it is to be written. A relative path starts at base.
// Besides settings it takes other variables, since agents and tool servers read those.
func Prepare(key, value, base string) (string, string, error) {
	value = strings.TrimSpace(value)
	setting := Find(key)
	if setting == nil {
		return key, value, checkStranger(key, value)
	}
	if value == "" {
		return setting.Name, "", nil
	}
	checked, err := setting.Check(value, base)
	if err == nil && strings.TrimSpace(checked) != checked { // as "a /" does, once it has lost its slash
		err = errors.New("must not end in a space")
	}
	if err == nil {
		_, err = quoted(checked)
	}
	if err != nil {
		return "", "", fmt.Errorf("%s %w", setting.Name, err)
	}
	return setting.Name, checked, nil
}

func checkStranger(key, value string) error {
	_, unwritable := quoted(value)
	switch reason, nearest := whyIdle(key), Nearest(key); {
	case value == "" && isVariable(key):
		return nil
	case nearest != "" && isVariable(strings.ReplaceAll(key, "-", "_")):
		return fmt.Errorf("%s is not a setting: did you mean %s?", key, nearest)
	case reason != "":
		return fmt.Errorf("%s: %s", key, reason)
	case strings.HasPrefix(key, ourPrefix) || !isVariable(key) || key != strings.ToUpper(key):
		return fmt.Errorf("%.80q is not a setting: `qwenaudio config show WORD` finds one", Guarded(key))
	case unwritable != nil:
		return fmt.Errorf("%s %w", key, unwritable)
	}
	return nil
}

func isVariable(key string) bool {
	return key != "" && strings.Trim(strings.ToUpper(key), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "" && (key[0] < '0' || key[0] > '9')
}

// Write makes prepared changes to config.env, all or none. The rest of the file stays as it is.
func Write(dirs Dirs, changes Changes) error {
	return textfile.Update(dirs.File(), func(text string) (_ string, err error) {
		for _, key := range slices.Sorted(maps.Keys(changes)) {
			if text, err = assign(text, key, changes[key]); err != nil {
				return "", fmt.Errorf("cannot change %s: %w", dirs.File(), err)
			}
		}
		return text, nil
	})
}

// assign rewrites a key's first assignment, and drops its others and those of its aliases.
func assign(text, key, value string) (string, error) {
	written, err := quoted(value)
	if err != nil {
		return "", fmt.Errorf("%s %w", key, err)
	}
	lines, end, placed := textfile.Lines(text), textfile.LineEnd(text), value == ""
	statements, _ := scanDotenv(plain.Decode([]byte(text)))
	for _, old := range statements {
		if swallowsSetting(old.value) {
			return "", fmt.Errorf("%s on line %d opens a quote that runs over other settings: close it", old.key, old.line)
		}
		if !slices.Contains(ownNames(key), old.key) {
			continue
		}
		first := lines[old.line-1]
		clear(lines[old.line-1 : old.lastLine])
		if !placed {
			placed, lines[old.line-1] = true, first[:strings.Index(first, old.key)]+key+"="+written+old.comment+end
		} else if old.comment != "" {
			lines[old.line-1] = strings.TrimSpace(old.comment) + end
		}
	}
	if !placed {
		// Below its example, if the file has one.
		at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "# "+key+"=") }) + 1
		if at == 0 {
			at = len(lines)
		}
		if at > 0 && !strings.ContainsAny(lines[at-1], "\r\n") {
			lines[at-1] += end
		}
		lines = slices.Insert(lines, at, key+"="+written+end)
	}
	text = strings.Join(lines, "")
	// A quote that an earlier line left open could take ours for its end.
	if now, _ := parseDotenv(plain.Decode([]byte(text))); now[key].value != value {
		return "", errors.New("it has a quote that is never closed")
	}
	return text, nil
}

// ownNames leaves out an alias that two settings share, as ALL_PROXY is.
func ownNames(key string) []string {
	setting := Find(key)
	if setting == nil {
		return []string{key}
	}
	return slices.DeleteFunc(setting.Names(), func(name string) bool {
		for other := range All {
			if other != setting && slices.Contains(other.Aliases, name) {
				return true
			}
		}
		return false
	})
}

// quoted is a value as the file must hold it. The dialect has no escapes, so it takes whichever quote the value lacks.
func quoted(value string) (string, error) {
	if plain.Text(value) != value || strings.Contains(value, "\n") {
		return "", errors.New("must be one line of text")
	}
	if !strings.ContainsAny(value, "#'\"` \t") {
		return value, nil
	}
	for _, quote := range []string{"'", "`", `"`} {
		if !strings.Contains(value, quote) && (quote != `"` || !strings.Contains(value, `\n`)) {
			return quote + value + quote, nil
		}
	}
	return "", errors.New("cannot hold all three kinds of quote")
}

// Overrider says where a key is set above config.env; empty if it is not.
func (c *Config) Overrider(key string) string {
	if setting := Find(key); setting != nil {
		if decisive := c.decisive(setting); decisive.Value != "" {
			return placeAbove(decisive.Source)
		}
	}
	for _, layer := range c.layers {
		if found, ok := layer.assignments[key]; ok {
			return placeAbove(layer.given(key, found).Source)
		}
	}
	return ""
}

func placeAbove(source Source) string {
	if source.Layer == FileLayer {
		return ""
	}
	return source.String()
}
