package memory

import (
	"strings"
	"testing"

	"qwenaudio/internal/api"
)

func TestSecretsAreToldFromTalkOfThem(t *testing.T) {
	filler := func(n int) string { return strings.Repeat("aB3", n)[:n] }
	for _, secret := range []string{
		"My password is swordfish", "the wifi password for the office is correct horse", "Password: hunter2", "**Password:** letmein", "password hunter2", "my password’s banana",
		`Shared the password "tulip99"`, "密码「tulip99」", "hunter2 is my password", "I changed my email password to banana", "My PIN is 4821", "bank pin 4821", "The verification code is 493 021", "API key = abcdef",
		"the code for the garage is four eight two one", "GitHub token is a8f3k2j9", "DB_PASSWORD=letmein", "The door code is 4821#", "my seed phrase is apple river stone",
		"验证码是493021", "验证码 493021", "我的密码是小猫钓鱼", "wifi密码：abc12345", "银行卡密码六六八八九九", "密码改成了 banana", "API key 是 abcdef", "密碼為１２３４５６", "123456是我的密码", "令牌为 xyz",
		"sk-" + filler(32), "用sk-proj-" + filler(20) + "这个", "AKIA" + strings.Repeat("Q7", 8), "(ghp_" + filler(36) + ").", "xoxb-12-" + filler(20), "sk_live_" + filler(24),
		"postgres://me:letmein@db.example/x", "-----BEGIN OPENSSH PRIVATE KEY-----", "Authorization: Bearer " + filler(24), "use Zq8Lm2Xv9Rt4Kp7Wn3Yb6Hc1Jd5Fg0SaEuTi",
	} {
		if !HasSecret(secret) {
			t.Errorf("missed: %s", secret)
		}
	}
	for _, fine := range []string{
		"Her passport expires in 2031", "His secretary is called Ann", "Has a season pass", "Passed the bar in 2019", "Uses 1Password", "Her password manager is Bitwarden",
		"The wifi password is in the kitchen drawer", "The API key is stored in the vault", "Never read passwords aloud", "The token limit is 4096", "The zip code is 94107",
		"The secret is more butter", "The key is under the mat", "Works at Victoria's Secret", "The code is written in Go", "Likes task-management apps and risk-assessment", "Uses sk-learn",
		"Pin 13 drives the LED", "Phone: +86 138 0013 8000", "Fixed in 4f2a9c1e7b3d8056a1c9e2f47b6d3a8c5e0f1b29", "The repo is github.com/Example2024/lanternProject",
		"https://docs.example/d/Zq8Lm2Xv9Rt4Kp7Wn3Yb6Hc1Jd5Fg0SaEuTi/edit", "ssh://git@host.example:22/x", "护照明年到期", "秘书叫小王", "喜欢密码学", "密码保存在密码管理器里", "不要念出验证码", "喜欢《达芬奇密码》",
	} {
		if HasSecret(fine) {
			t.Errorf("refused: %s", fine)
		}
	}
}

func TestARefusedSecretIsWrittenNowhere(t *testing.T) {
	h := newHome(t, "")
	by := Origin{Author: api.ByVoice, Words: "I like tea, and my password is hunter2"}
	for _, edit := range []api.MemoryEdit{{New: "Password is hunter2"}, {List: "todo", New: "密码是hunter2"}, {List: "wifi password", New: "hunter2"}} {
		_, err := h.Edit(edit, by)
		same(t, CodeOf(err), Sensitive)
	}
	_, err := h.Edit(api.MemoryEdit{New: "Likes tea"}, by)
	h.must(err)
	h.expectNowhere("hunter2")
}
