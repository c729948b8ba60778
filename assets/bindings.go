package assets

import "embed"

//go:embed bindings
var bindingFiles embed.FS

// Bindings returns the hotkeys for tmux or a desktop, in which {qwenaudio} stands for the program.
func Bindings(name string) (text string, known bool) {
	if name == "sway" {
		name = "i3" // it reads the same lines
	}
	content, err := bindingFiles.ReadFile("bindings/" + name + ".txt")
	return string(content), err == nil
}
