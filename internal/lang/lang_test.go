package lang

import (
	"strings"
	"testing"
)

func TestFinishedSentencesAreTranslatedCauseByCause(t *testing.T) {
	for english, want := range map[string]string{
		"the gateway is not running": "网关没有运行",
		"no coding agent is chosen. Found on this machine: a, b. Name one for this task, or put K=a in /c.env": "还没有选择编程智能体。本机已有：a, b。请为此任务指定一个，或在 /c.env 中写入 K=a",
		"task 7 failed: its worktree could not be made: cannot attach /a b: open /a b: permission denied":      "任务 7 失败：无法创建它的工作树：无法附加 /a b：open /a b：没有权限",
		"task 7 is queued: only one that has ended can be retried":                                             "任务 7 排队中：只有已结束的任务才能重试",
		`PORT in /my files/config.env line 3 must be a port number from 0 to 65535 (it is "x y")`:              `PORT（/my files/config.env 第 3 行）必须是 0 到 65535 之间的端口号（当前为 "x y"）`,
		"QWEN_AUDIO_TALK_MODE in the environment must be one of auto, hold, tap":                               "QWEN_AUDIO_TALK_MODE（环境变量）必须是以下之一：auto, hold, tap",
		"the language model m at h:1 failed: out of memory":                                                    "语言模型 m（h:1）失败：out of memory",
		"the text is longer than the 900 characters that USER.md can hold":                                     "文字超过了 USER.md 能容纳的 900 字",
		"a.wav: the file is empty\n  the file is empty \n":                                                     "a.wav：文件是空的\n  文件是空的 \n",

		// Names and quotations are not ours, whatever they look like.
		`no entry holds "the file is empty"`: `没有包含 "the file is empty" 的条目`,
		"off is read-only":                   "off 是只读的",
		"tools: the file is empty":           "tools：文件是空的",
	} {
		if got := In("zh-CN", english); got != want {
			t.Errorf("%q became\n%q, want\n%q", english, got, want)
		}
	}
}

func TestOutsideTextStaysAsItIs(t *testing.T) {
	for _, text := range []string{
		"give me a break", "stuck in traffic", "Error: model not installed; retry: later", "100% sure", "已经是中文: 好", "", "\n\n",
		strings.Repeat("a: b; ", 300), strings.Repeat("cannot write x: ", 100_000),
	} {
		if got := In("zh", text); got != text {
			t.Errorf("%.80q became %.80q", text, got)
		}
	}
}

func TestTheProcessSpeaksItsLocale(t *testing.T) {
	t.Cleanup(func() { Use("en") })
	for locale, want := range map[string]string{"zh-TW": "\n已删除 in use\n使用中", "en-US": "\nDeleted in use\nin use", "de": "\nDeleted in use\nin use"} {
		Use(locale)
		if got := Sprintf("\nDeleted %s\n", "in use") + Text("in use"); got != want {
			t.Errorf("in %s: got %q, want %q", locale, got, want)
		}
	}
}

func BenchmarkFirstError(b *testing.B) {
	for b.Loop() {
		load().translate("task 7 failed: its worktree could not be made: cannot attach /a: open /a: permission denied", 0)
	}
}
