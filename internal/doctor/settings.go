package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"qwenaudio/config"
	"qwenaudio/internal/safefile"
	"qwenaudio/memory"
)

// Settings checks the settings, and the documents that they name.
func Settings(settings *config.Config) (findings []Finding) {
	for _, problem := range settings.Problems {
		findings = append(findings, faultf("%v", problem).fix("correct it there; `qwenaudio config edit` opens config.env").ownFix())
	}
	if settings.PortProblem != nil {
		findings = append(findings, notef("%v", settings.PortProblem).fix("unset it before you run `qwenaudio gateway`"))
	}
	for _, warning := range settings.Warnings {
		findings = append(findings, notef("%s", warning))
	}
	for _, idle := range settings.Idle() {
		place := fmt.Sprintf("%s in %s", idle.Key, idle.Source)
		if !slices.ContainsFunc(settings.Warnings, func(warning string) bool { return strings.HasPrefix(warning, place) }) {
			findings = append(findings, notef("%s: %s", place, idle.Reason))
		}
	}
	if _, err := memory.Read(memory.PathsOf(settings.Values)); err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			findings = append(findings, faultf("%s", line).fix("correct the file; `qwenaudio memory tidy` shortens one").ownFix())
		}
	}
	if findings = append(findings, strayFindings(settings)...); findings == nil {
		return []Finding{okf("%s", settings.Dirs.File())}
	}
	return findings
}

// Permissions checks that the user's files are the user's alone, and can be written.
func Permissions(settings *config.Config) (findings []Finding) {
	dirs, values := settings.Dirs, settings.Values
	keys := []string{dirs.File(), filepath.Join(dirs.Data, "state.env"), values.Get(config.MCPConfig), values.Get(config.OpenAPIConfig), values.Get(config.OpenClawTokenFile)}
	personal := []string{
		values.Get(config.AssistantPath), values.Get(config.UserPath), values.Get(config.MemoryPath), dirs.Lists(values),
		filepath.Join(dirs.Data, "agents"), dirs.Tasks(values), dirs.Conversations(), values.Get(config.LogDir),
	}
	var readable []string
	for _, path := range slices.Concat(slices.Compact([]string{dirs.Runtime, dirs.Data}), keys, personal) {
		info, err := os.Stat(path)
		quoted := shellquote.Join(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			findings = append(findings, faultf("%v", err).fix("make %s a folder that you can open", filepath.Dir(path)))
		case safefile.CheckRead(path) != nil:
			findings = append(findings, faultf("you cannot read %s", path).fix(`sudo chown "$USER" %[1]s; chmod u+rwX %[1]s`, quoted))
		case info.IsDir() && safefile.CheckWrite(path) != nil:
			findings = append(findings, faultf("you cannot write in %s", path).fix(`sudo chown "$USER" %[1]s; chmod u+rwX %[1]s`, quoted))
		case !safefile.HasModes || inPrivateFolder(path):
		case info.Mode()&0o022 != 0:
			findings = append(findings, faultf("other users can change %s", path).fix("chmod go-rwx %s", quoted))
		case info.Mode()&0o044 != 0 && slices.Contains(keys, path):
			findings = append(findings, faultf("other users may read %s, which can hold keys", path).fix("chmod go-rwx %s", quoted))
		case info.Mode()&0o044 != 0:
			readable = append(readable, path)
		}
	}
	if readable != nil {
		findings = append(findings, notef("other users may read some of your documents, tasks or logs").fix("chmod go-rwx %s", shellquote.Join(readable...)))
	}
	if !safefile.HasModes {
		findings = append(findings, notef("who else may read your files was not checked").fix("keep them inside your user profile, which is private"))
	}
	if findings == nil {
		return []Finding{okf("your files are private")}
	}
	return findings
}

// inPrivateFolder reports a file that nobody else can reach, whatever its own mode.
func inPrivateFolder(path string) bool {
	target, _ := filepath.EvalSymlinks(path)
	folder, err := os.Stat(filepath.Dir(target))
	return err == nil && folder.Mode()&0o011 == 0
}
