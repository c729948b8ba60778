package vocabulary

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"qwenaudio/agent/git"
	"qwenaudio/internal/safefile"
)

// What a survey reads at most, so that a huge project costs no more than a middling one.
const (
	maxEntries      = 3000
	maxPerDirectory = 300
	maxBranches     = 10
	maxSources      = 5
	maxSourceBytes  = 64 << 10
)

// Folders that tools fill, and the endings of the files that people write code in.
const (
	generated = " node_modules vendor target dist build out venv __pycache__ "
	sources   = " .c .cc .cpp .cs .dart .ex .go .h .hs .java .js .jsx .kt .lua .php .py .rb .rs .scala .sh .sql .swift .ts .tsx .vue .zig "
)

type entry struct {
	path    string
	changed time.Time
}

// survey lists the names around dir. It only reads: git would obey the project's own configuration.
func survey(dir string) []string {
	root := string(git.Find(dir))
	// Outside a project, the folders below may be the user's documents, for which macOS would ask permission.
	if home, _ := os.UserHomeDir(); root == "" || root == home {
		folders, files := list(dir)
		return Merge(parts(filepath.Base(dir)), nameParts(folders), nameParts(newestFirst(files)))
	}
	folders, files := walk(dir, root)
	files = newestFirst(files)
	return Merge(parts(filepath.Base(root), filepath.Base(dir)), parts(branches(root)...), nameParts(folders), nameParts(files), identifiers(files))
}

// walk goes breadth first, so that what is left out of a large tree is its depths.
func walk(queue ...string) (folders, files []entry) {
	seen := map[string]bool{}
	for ; len(queue) > 0 && len(seen)+len(folders)+len(files) < maxEntries; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		below, here := list(queue[0])
		folders, files = append(folders, below...), append(files, here...)
		for _, folder := range below {
			queue = append(queue, folder.path)
		}
	}
	return folders, files
}

// list leaves out links, which may lead anywhere, and whatever is hidden or generated.
func list(dir string) (folders, files []entry) {
	file, err := os.Open(dir + string(filepath.Separator)) // with the separator, a pipe is refused rather than waited on
	if err != nil {
		return nil, nil
	}
	defer file.Close()
	found, _ := file.Readdir(maxPerDirectory)
	slices.SortFunc(found, func(a, b fs.FileInfo) int { return cmp.Compare(a.Name(), b.Name()) })
	for _, info := range found {
		switch e := (entry{filepath.Join(dir, info.Name()), info.ModTime()}); {
		case strings.HasPrefix(info.Name(), "."):
		case info.Mode().IsRegular():
			files = append(files, e)
		case info.IsDir() && !strings.Contains(generated, " "+info.Name()+" "):
			folders = append(folders, e)
		}
	}
	return folders, files
}

func newestFirst(entries []entry) []entry {
	slices.SortStableFunc(entries, func(a, b entry) int { return b.changed.Compare(a.changed) })
	return entries
}

func nameParts(entries []entry) []string {
	var stems []string
	for _, e := range entries {
		stems = append(stems, strings.TrimSuffix(filepath.Base(e.path), filepath.Ext(e.path)))
	}
	return Merge(parts(stems...))
}

// branches are the one checked out, then those last worked on. Git packs the refs of the others into one file.
func branches(root string) (names []string) {
	gitDir := filepath.Join(root, ".git")
	if linked, ok := strings.CutPrefix(text(gitDir), "gitdir: "); ok { // a worktree or a submodule
		if gitDir = strings.TrimSpace(linked); !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(root, gitDir)
		}
	}
	if current, ok := strings.CutPrefix(text(filepath.Join(gitDir, "HEAD")), "ref: refs/heads/"); ok {
		names = append(names, current)
	}
	_, refs := walk(filepath.Join(gitDir, "refs", "heads"))
	for _, ref := range newestFirst(refs)[:min(len(refs), maxBranches)] {
		names = append(names, filepath.Base(ref.path))
	}
	return names
}

// identifiers are the words that recur in the first few source files, the commonest first.
func identifiers(files []entry) []string {
	files = slices.DeleteFunc(slices.Clone(files), func(e entry) bool { return !strings.Contains(sources, " "+filepath.Ext(e.path)+" ") })
	counts := map[string]int{}
	for _, file := range files[:min(len(files), maxSources)] {
		for _, word := range parts(text(file.path)) {
			counts[word]++
		}
	}
	maps.DeleteFunc(counts, func(_ string, count int) bool { return count == 1 })
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

// text is empty for whatever is not a small, plain file.
func text(path string) string {
	content, _ := safefile.Read(path, maxSourceBytes)
	return string(content)
}
