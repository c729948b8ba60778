package keys

// memoryBindings are those that only the Memory view uses.
func memoryBindings() Table { return nil }

// historyBindings are those that only the list of conversations uses.
func historyBindings() Table { return nil }
