package keys

// The actions of the Memory view.
const (
	AddEntry      Action = "memory_add"
	EditEntry     Action = "memory_edit"
	ForgetEntry   Action = "memory_forget"
	EraseEntry    Action = "memory_erase"
	UndoChange    Action = "memory_undo"
	NewList       Action = "memory_list"
	OpenEditor    Action = "memory_editor"
	Tidy          Action = "memory_tidy"
	Conversations Action = "memory_conversations"
)

// The actions of the list of conversations.
const (
	ExportConversation Action = "conversation_export"
	DeleteConversation Action = "conversation_delete"
)

// memoryBindings are those that only the Memory view uses.
func memoryBindings() Table {
	return Table{
		{AddEntry, []string{"a"}},
		{EditEntry, []string{"e"}},
		{ForgetEntry, []string{"d"}},
		{EraseEntry, []string{"x"}},
		{UndoChange, []string{"u"}},
		{NewList, []string{"n"}},
		{OpenEditor, []string{"o"}},
		{Tidy, []string{"t"}},
		{Conversations, []string{"c"}},
	}
}

// historyBindings are those that only the list of conversations uses.
func historyBindings() Table {
	return Table{
		{ExportConversation, []string{"e"}},
		{DeleteConversation, []string{"d"}},
	}
}
