package cli

func conversationCommands() []command { return nil }
