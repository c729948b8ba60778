package doctor

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
)

// PrivateGateway asks the gateway of these directories how it is, and launches none.
// rival is the pid of another program's gateway that holds them, or 0.
func PrivateGateway(ctx context.Context, dirs config.Dirs, rival int) (findings []Finding) {
	health, err := api.Health{}, client.ErrNotRunning
	if _, missing := os.Stat(dirs.Run()); missing == nil { // asking would create it
		health, err = client.Private(dirs).Health(ctx)
	}
	switch stopped := errors.Is(err, client.ErrNotRunning); {
	case stopped && rival != 0:
		findings = append(findings, faultf("another program's gateway (pid %d) is using %s", rival, dirs.Runtime).fix("stop it, or give this one its own place with --assistant NAME"))
	case stopped:
		findings = append(findings, okf("not running; it starts when it is needed"))
	case err != nil || health.Details == nil:
		findings = append(findings, faultf("the gateway is not well (%v)", err).fix("end the process whose pid is in %s; `qwenaudio logs` may say why", filepath.Join(dirs.Runtime, "gateway.lock")))
	case health.Build != api.ThisBuild():
		findings = append(findings, notef("running as pid %d, but from another build (%s)", health.PID, health.Build.Version).fix("run `qwenaudio gateway stop` when no task is running"))
	default:
		findings = append(findings, okf("running as pid %d", health.PID))
	}
	crashes := filepath.Join(dirs.Run(), "crash.txt")
	if info, err := os.Stat(crashes); err == nil && info.Size() > 0 {
		findings = append(findings, notef("it crashed on %s", info.ModTime().Format(time.DateTime)).fix("report it with %s, and then delete that file", crashes))
	}
	return findings
}

// RemoteGateway checks that the gateway that the settings name answers, and takes the token.
func RemoteGateway(ctx context.Context, gateway *client.Gateway, unreachable error) []Finding {
	var health api.Health
	err := unreachable
	if err == nil {
		health, err = gateway.Health(ctx)
	}
	switch {
	case err != nil:
		return []Finding{faultf("%v", err).fix("start it, and check its address").ownFix()}
	case health.Details == nil:
		return []Finding{faultf("the remote gateway does not take the token").fix("set %s to its access token", config.ClientToken.Name)}
	default:
		return []Finding{okf("the remote gateway answers; run `qwenaudio doctor` there for its voice, agents and tools")}
	}
}

// Path looks for other programs of our name in the folders of pathList.
func Path(pathList, self string) (findings []Finding) {
	ours, _ := os.Stat(self)
	seen, reached := []os.FileInfo{ours}, false
	for _, dir := range filepath.SplitList(pathList) {
		path, err := exec.LookPath(filepath.Join(dir, "qwenaudio"))
		info, _ := os.Stat(path)
		if err != nil || !filepath.IsAbs(dir) {
			continue
		}
		if reached = reached || os.SameFile(info, ours); !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			seen, findings = append(seen, info), append(findings, namesake(path, self, !reached))
		}
	}
	switch {
	case findings != nil:
		return findings
	case reached:
		return []Finding{okf("`qwenaudio` runs this program, and there is no other")}
	default:
		return []Finding{notef("this program is not on the PATH").fix("add %s to it", filepath.Dir(self))}
	}
}

func namesake(path, self string, ahead bool) Finding {
	finding := notef("there is another qwenaudio later on the PATH: %s", path)
	if ahead {
		finding = faultf("the PATH leads to %s before this program", path)
	}
	if target, _ := filepath.EvalSymlinks(path); strings.Contains(target, "/node_modules/qwen-audio-agent/") {
		return finding.fix("that is the Node edition: run `npm uninstall -g qwen-audio-agent`, or keep %s ahead of it on the PATH", filepath.Dir(self))
	}
	return finding.fix("remove %s, or keep %s ahead of it on the PATH", shellquote.Join(path), filepath.Dir(self))
}
