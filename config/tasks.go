package config

const yearMillis = 365 * 24 * 3600 * 1000

// Tasks.
var (
	TaskLimit = &Setting{Name: "QWEN_AUDIO_AGENT_TASK_MAX_CONCURRENT", Default: "4", kind: number(1, 64),
		Help: "How many tasks run at once."}
	TaskOwnerLimit = &Setting{Name: "QWEN_AUDIO_AGENT_TASK_MAX_CONCURRENT_PER_OWNER", kind: number(1, 16),
		Help: "If set and lower, the limit instead."}
	TaskStall = &Setting{Name: "QWEN_AUDIO_AGENT_TASK_STALL_MS", Aliases: []string{"QWEN_AUDIO_AGENT_BACKGROUND_TASK_PROGRESS_CHECK_MS"}, Default: "120000", kind: number(1000, yearMillis),
		Help: "How long an agent may do nothing before its task is flagged as stalled."}
	TaskPath = &Setting{Name: "QWEN_AUDIO_AGENT_TASK_STATE_PATH", kind: path,
		Help: "Replaces `tasks.json` of the runtime directory. It is read when the gateway starts, as are the next three."}
	TaskListed = &Setting{Name: "QWEN_AUDIO_AGENT_TASK_TERMINAL_TTL_MS", Default: "86400000", kind: number(60_000, yearMillis),
		Help: "How long a finished task is listed before it moves to the archive."}
	TaskListedUnread = &Setting{Name: "QWEN_AUDIO_AGENT_TASK_NOTIFICATION_TTL_MS", Default: "604800000", kind: number(60_000, yearMillis),
		Help: "The same while its result is unread."}
	TaskListedMost = &Setting{Name: "QWEN_AUDIO_AGENT_MAX_TERMINAL_TASKS_PER_OWNER", kind: number(10, 1_000_000),
		Help: "If set, how many finished tasks are listed. Older ones that were read move to the archive."}
)

var taskSection = Section{"Tasks", []*Setting{TaskLimit, TaskOwnerLimit, TaskStall, TaskPath, TaskListed, TaskListedUnread, TaskListedMost}}
