package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func role(name string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stdout = append(os.Environ(), "PROC_TEST_ROLE="+name), os.Stdout
	return cmd
}

func TestMain(m *testing.M) {
	switch os.Getenv("PROC_TEST_ROLE") {
	case "parent":
		if child, err := Start(role("child")); err == nil {
			_ = child.Wait()
		}
	case "child":
		_ = role("grandchild").Run()
	case "grandchild":
		fmt.Println(os.Getpid())
		time.Sleep(time.Hour)
	case "echo":
		fmt.Printf("%q %t", os.Args[1:], os.Getenv("SYSTEMROOT") != "")
	default:
		m.Run()
	}
}

// family starts a role, and returns the grandchild's id and a pipe that ends only when all have.
func family(t *testing.T, cmd *exec.Cmd, start func() error) (grandchild int, output *os.File) {
	output, theirs, _ := os.Pipe()
	cmd.Stdout = theirs
	if err := start(); err != nil {
		t.Fatal(err)
	}
	theirs.Close()
	if _, err := fmt.Fscanln(output, &grandchild); err != nil {
		t.Fatal(err)
	}
	return grandchild, output
}

func TestAFamilyDoesNotOutliveAKilledParent(t *testing.T) {
	parent := role("parent")
	_, output := family(t, parent, parent.Start)
	_ = parent.Process.Kill()
	if _, err := io.ReadAll(output); err != nil {
		t.Error(err)
	}
}

func TestAGrandchildIsKnownAndStopped(t *testing.T) {
	var child *Child
	cmd := role("child")
	grandchild, output := family(t, cmd, func() (err error) {
		child, err = Start(cmd)
		return err
	})
	if !Alive(grandchild) || !child.Began(grandchild) || child.Began(os.Getpid()) {
		t.Error("the job does not hold just the family")
	}
	child.Pause()()
	child.Stop(time.Minute)
	if _, err := io.ReadAll(output); err != nil || Alive(child.PID()) {
		t.Errorf("the child is still there (%v)", err)
	}
}

func TestABatchFileGetsItsArgumentsAsText(t *testing.T) {
	batch := filepath.Join(t.TempDir(), "an agent.cmd")
	if err := os.WriteFile(batch, []byte(`@"`+os.Args[0]+`" %*`), 0o700); err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	args := []string{"a&b", "two words", "x|y>z", `C:\dir\`}
	cmd := exec.Command(LookPath("an agent", filepath.Dir(batch)), args...)
	cmd.Env, cmd.Stdout = []string{"PROC_TEST_ROLE=echo"}, &said
	child, err := Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	if err := child.Wait(); err != nil || said.String() != fmt.Sprintf("%q true", args) {
		t.Errorf("it said %s (%v)", &said, err)
	}
	if _, err := Start(exec.Command(batch, "%PATH%")); err == nil {
		t.Error("a variable was let through")
	}
}
