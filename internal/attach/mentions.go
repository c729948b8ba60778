package attach

import (
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qwenaudio/internal/api"
	"qwenaudio/internal/proc"
)

// sentenceMarks after a mention are the sentence's, not the name's.
const sentenceMarks = ".,;:!?)"

var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s(（，。：\p{Han}])@(?:"([^"\n]+)"|([^\s"，。！？；：）]+))`)
})

// Read returns a part for each file that text names as @path or @"a path", and
// the text without those mentions. "@someone" and "@types/node" are only words
// unless there is such a file; "@./missing" is an error. The quotes come
// first, and stand for the Sources that text names.
func Read(text string, quotes ...Quote) (parts []api.Part, rest string, err error) {
	var sizes tally
	for _, quote := range quotes {
		if err := sizes.add("@"+string(quote.Source), int64(len(quote.Text))); err != nil {
			return nil, "", err
		}
		parts = append(parts, quote.File().Part())
	}
	seen, from := map[string]bool{}, 0
	for _, match := range mention().FindAllStringSubmatchIndex(text, -1) {
		if source := sourceIn(text, match); source != "" {
			rest, from = rest+text[from:match[4]-len("@")], match[4]+len(source)
			continue
		}
		name, start, end := mentioned(text, match)
		path := expand(name)
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			if match[2] >= 0 || spelledAsPath(name) {
				return nil, "", fmt.Errorf("cannot attach %s: it is not a file", name)
			}
			continue
		}
		rest, from = rest+text[from:start], end
		if seen[path] {
			continue
		}
		seen[path] = true
		if err := checkCount(len(parts) + 2); err != nil {
			return nil, "", err
		}
		if err := sizes.add(name, info.Size()); err != nil {
			return nil, "", err
		}
		file, err := load(path)
		if err != nil {
			return nil, "", fmt.Errorf("cannot attach %s: %w", name, err)
		}
		parts = append(parts, file.Part())
	}
	return parts, strings.TrimSpace(rest + text[from:]), nil
}

// mentioned is the name in a match of mention, and the extent of the whole mention.
func mentioned(text string, match []int) (name string, start, end int) {
	if match[2] >= 0 {
		return text[match[2]:match[3]], match[2] - len(`@"`), match[1]
	}
	name = text[match[4]:match[5]]
	if _, err := os.Stat(expand(name)); err != nil {
		name = strings.TrimRight(name, sentenceMarks)
	}
	return name, match[4] - len("@"), match[4] + len(name)
}

func spelledAsPath(name string) bool {
	first, _, nested := strings.Cut(name, "/")
	return nested && (first == "" || first == "." || first == ".." || first == "~")
}

func expand(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return filepath.Clean(name)
}

func load(path string) (File, error) {
	source, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer source.Close()
	data, err := io.ReadAll(io.LimitReader(source, MaxFileBytes+1)) // it may have grown; the gateway checks again
	// The content decides, so that a misnamed image is not sent to a model as one.
	kind, _, _ := mime.ParseMediaType(http.DetectContentType(data))
	return File{Name: filepath.Base(path), MIME: kind, Data: data}, err
}

// Mention is how path is written in a message.
func Mention(path string) string {
	if slices.Contains(AllSources(), Source(strings.TrimRight(path, sentenceMarks))) {
		path = "./" + path
	}
	if strings.ContainsAny(path, " \t\r\f，。！？；：）") {
		return `@"` + path + `"`
	}
	return "@" + path
}

// Pasted turns a paste that is nothing but paths of files, as a terminal writes
// dropped ones, into mentions. It returns any other paste unchanged.
func Pasted(paste string) string {
	const longest = 4096 * MaxParts
	if len(paste) > longest {
		return paste
	}
	words, _ := proc.Words(paste)
	for _, paths := range [][]string{{strings.TrimSpace(paste)}, words} {
		var mentions []string
		for _, path := range paths {
			if link, err := url.Parse(path); err == nil && link.Scheme == "file" {
				path = link.Path
			}
			if info, err := os.Stat(expand(path)); err == nil && info.Mode().IsRegular() && spelledAsPath(path) && !strings.ContainsAny(path, "\"\n") {
				mentions = append(mentions, Mention(path))
			}
		}
		if len(paths) > 0 && len(mentions) == len(paths) {
			return strings.Join(mentions, " ") + " "
		}
	}
	return paste
}

// Complete lists up to limit paths that begin with prefix. A directory's ends in a slash.
func Complete(prefix string, limit int) (paths []string) {
	dir, start := filepath.Split(prefix)
	entries, _ := os.ReadDir(expand(dir)) // nothing to offer if it cannot be read
	for _, entry := range entries {
		name := entry.Name()
		if hidden := name[0] == '.' && start == ""; hidden || !strings.HasPrefix(strings.ToLower(name), strings.ToLower(start)) {
			continue
		}
		if info, err := os.Stat(expand(dir + name)); err == nil && info.IsDir() {
			name += "/"
		}
		if paths = append(paths, dir+name); len(paths) == limit {
			break
		}
	}
	return paths
}
