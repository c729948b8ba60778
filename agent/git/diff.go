package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
)

// A Change is what happened to one file. A binary file has no lines.
type Change struct {
	Path           string
	Added, Removed int
}

// Changes lists the files that differ between two trees.
func (p Project) Changes(from, to string) (changes []Change, err error) {
	if from == to {
		return nil, nil
	}
	out, err := p.run("diff-tree", "-r", "-z", "--numstat", "--no-renames", from, to)
	for _, entry := range entries(out) {
		fields := strings.SplitN(entry, "\t", 3)
		added, _ := strconv.Atoi(fields[0])
		removed, _ := strconv.Atoi(fields[1])
		changes = append(changes, Change{fields[2], added, removed})
	}
	return changes, err
}

// Diff is the unified diff of two trees. Past maxBytes it is cut, and ends with the command that shows the rest.
func (p Project) Diff(from, to string, maxBytes int) (string, error) {
	diff, err := readUpTo(context.Background(), index{project: p}.command("diff-tree", "-r", "--patch", "--find-renames", from, to), int64(maxBytes))
	if len(diff) > maxBytes {
		return diff[:strings.LastIndexByte(diff, '\n')+1] + "… cut here. All of it: git diff " + from + " " + to + "\n", nil
	}
	return diff, err
}

// readUpTo runs a diff for its output, and cuts it off one byte past maxBytes, which is no error.
func readUpTo(ctx context.Context, cmd *exec.Cmd, maxBytes int64) (string, error) {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	out, _ := io.ReadAll(io.LimitReader(pipe, maxBytes+1))
	pipe.Close()
	if err := cmd.Wait(); err != nil && int64(len(out)) <= maxBytes {
		return "", fmt.Errorf("git %s: %s", "diff", cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return string(out), nil
}
