//go:build unix

package proc

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

// family starts a shell whose own child holds out open, so that the pipe ends only when both have.
func family(out *os.File) (*Child, error) {
	cmd := exec.Command("/bin/sh", "-c", "sleep 600 & read -r _; echo up; wait")
	cmd.Stdout = out
	started, _ := cmd.StdinPipe()
	defer started.Close() // "up" must not come before the guard is in place
	return Start(cmd)
}

func TestMain(m *testing.M) {
	switch os.Getenv("PROC_TEST_ROLE") {
	case "parent":
		if child, err := family(os.Stdout); err == nil {
			_ = child.Wait()
		}
	case "gateway":
		runaway()
	case "agent":
		playAgent()
	default:
		m.Run()
	}
}

func expectEnd(t *testing.T, start func(out *os.File) (end func())) {
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	_ = output.SetReadDeadline(time.Now().Add(time.Minute))
	end := start(input)
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "up\n" {
		t.Fatalf("the child said %q", line)
	}
	input.Close()
	end()
	if _, err := io.ReadAll(output); err != nil {
		t.Errorf("a process is still there: %v", err)
	}
}

func TestStopEndsGrandchildrenToo(t *testing.T) {
	expectEnd(t, func(out *os.File) func() {
		child, err := family(out)
		if err != nil {
			t.Fatal(err)
		}
		return func() { child.Stop(time.Second) }
	})
}

func TestNothingOutlivesAKilledParent(t *testing.T) { killParent(t, "parent") }

func killParent(t *testing.T, role string) {
	expectEnd(t, func(out *os.File) func() {
		parent := exec.Command(os.Args[0])
		parent.Env, parent.Stdout = append(os.Environ(), "PROC_TEST_ROLE="+role), out
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
		return func() {
			_ = parent.Process.Kill()
			_ = parent.Wait()
		}
	})
}
