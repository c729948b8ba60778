package cli_test

import (
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
)

func TestAChineseLocaleGetsChinese(t *testing.T) {
	home := testkit.NewHome(t, "LC_ALL=zh_CN.UTF-8")
	for args, want := range map[string]string{
		"--help":                 "  ask            用文字或 WAV 文件提问一次",
		"ask --help":             "--audio IN.wav",
		"man":                    "\n.SH 选项\n",
		"__complete doc":         "doctor\t检查安装情况",
		"config show 扬声器":        "QWEN_AUDIO_OUTPUT_DEVICE=  (默认)\n      扬声器的名称",
		"config show 扬声器 --json": `"help":"The speaker's name`,
	} {
		if got := home.Run(strings.Fields(args)...); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", args, want, got)
		}
	}
	run(home.Command("taks")).expect(t, 2, `没有 "taks" 这个命令：是否想输入 tasks？（参见 qwenaudio --help）`)
	run(home.Command("config", "set", "PORT", "x")).expect(t, 2, "PORT 必须是 0 到 65535 之间的端口号")

	// The gateway's errors are translated, and the user's own words are not.
	run(home.Command("tasks", "show", "9")).expect(t, 1, `没有任务 "9"`)
	home.Run("notes", "add", "the file is empty", "in use")
	if got, want := home.Run("notes"), "条目数  清单\n1       the file is empty\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
