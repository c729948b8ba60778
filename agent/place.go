package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"qwenaudio/agent/git"
	"qwenaudio/internal/safefile"
)

// place puts a task in the project that was named, or else the client's, or else the workspace.
func (m *Manager) place(r *record, request Request, workspace string) error {
	dir := r.Origin
	if name := strings.TrimSpace(request.Project); strings.EqualFold(name, "workspace") {
		dir = ""
	} else if name != "" {
		var err error
		if dir, err = m.findProject(name, r.Origin, request); err != nil {
			return err
		}
	}
	r.Project = safefile.Resolved(cmp.Or(dir, workspace))
	project := git.Find(r.Project)
	// The workspace is no part of a repository that happens to hold it, such as one of dotfiles.
	if project == "" || r.Project == safefile.Resolved(workspace) && string(project) != r.Project {
		return nil
	}
	if r.Project != string(project) {
		r.Subdirectory, _ = filepath.Rel(string(project), r.Project)
	}
	r.Project, r.InGit = string(project), true
	return nil
}

// findProject takes a path, or the name of a directory as it is spoken.
func (m *Manager) findProject(name, origin string, request Request) (string, error) {
	home, path := request.World.Environment["HOME"], name
	if origin != "" && soundsLike(name, origin) {
		return origin, nil
	}
	if rest, ok := strings.CutPrefix(name+"/", "~/"); ok {
		path = filepath.Join(home, rest)
	} else if !filepath.IsAbs(name) {
		path = filepath.Join(request.Directory, name)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() && filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	found := m.usedProjects(name)
	if len(found) == 0 {
		found = projectsIn(name, request.Directory, filepath.Dir(origin), home)
	}
	slices.Sort(found)
	switch found = slices.Compact(found); len(found) {
	case 0:
		return "", fail(ErrRequest, "there is no project or directory %.200q: give its path", name)
	case 1:
		return found[0], nil
	}
	return "", fail(ErrRequest, "%q may be %s: give its path", name, strings.Join(found, " or "))
}

func (m *Manager) usedProjects(name string) (found []string) {
	seen := map[string]bool{"": true}
	for _, r := range m.records {
		if !seen[r.Project] && soundsLike(name, r.Project) {
			found = append(found, r.Project)
		}
		seen[r.Project] = true
	}
	return found
}

// projectsIn looks for git projects of a name, directly under some directories.
func projectsIn(name string, parents ...string) (found []string) {
	for _, parent := range parents {
		if !filepath.IsAbs(parent) {
			continue
		}
		children, _ := os.ReadDir(parent)
		for _, child := range children {
			if dir := filepath.Join(parent, child.Name()); soundsLike(name, dir) && string(git.Find(dir)) == dir {
				found = append(found, safefile.Resolved(dir))
			}
		}
	}
	return found
}

// soundsLike lets "my app" name ~/src/My-App.
func soundsLike(name, dir string) bool {
	bare := func(s string) string {
		return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-_.", r) }), "")
	}
	return bare(name) != "" && strings.EqualFold(bare(name), bare(filepath.Base(dir)))
}
