package tui

// guardTerminal has nothing to leave behind on Windows, which has no sh.
func guardTerminal() (dismiss func()) { return func() {} }
