package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
)

// dryRun prints what each request would do: the one in words, or else each line of standard input.
func dryRun(ctx context.Context, gateway *client.Gateway, words []string) error {
	var input io.Reader = transform.NewReader(os.Stdin, textunicode.BOMOverride(textunicode.UTF8.NewDecoder()))
	if len(words) > 0 && strings.Join(words, "") != "-" {
		input = strings.NewReader(strings.Join(words, " "))
	}
	_, err := unlessCancelled(ctx, func() (any, error) { return nil, rehearseLines(ctx, gateway, input) })
	return err
}

func rehearseLines(ctx context.Context, gateway *client.Gateway, input io.Reader) error {
	lines, out := bufio.NewScanner(input), json.NewEncoder(os.Stdout)
	lines.Buffer(nil, utf8.UTFMax*api.MaxTextRunes)
	out.SetEscapeHTML(false)
	number := 1
	for ; lines.Scan(); number++ {
		intended := api.DryRun{Calls: []api.IntendedCall{}} // a blank line keeps its place
		if text := strings.TrimSpace(lines.Text()); text != "" {
			if err := gateway.Call(ctx, http.MethodPost, api.DryRunPath, api.DryRequest{Text: text}, &intended); err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
		}
		if err := out.Encode(intended); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is over the limit of %d characters", number, api.MaxTextRunes)
	}
	return lines.Err()
}
