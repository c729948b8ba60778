// Command qwenaudio is a voice assistant for the terminal.
package main

import (
	"os"

	"qwenaudio/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
