package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
)

// confirm asks a yes-or-no question. With no terminal to ask on, the answer is no.
func confirm(ctx context.Context, question string) bool {
	if !isTerminal(os.Stdin) {
		return false
	}
	fmt.Fprint(os.Stderr, lang.Text(plain.Line(question)), " [y/N] ")
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		typed <- line
	}()
	select {
	case line := <-typed:
		return strings.HasPrefix(strings.ToLower(line), "y")
	case <-ctx.Done():
		return false
	}
}
