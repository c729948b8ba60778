package keys

// talkBindings are those that only the Talk view uses.
func talkBindings() Table { return nil }
