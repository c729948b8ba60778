package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/llm"
	"qwenaudio/internal/textfile"
)

// A Model answers text in writing, by these instructions.
type Model func(ctx context.Context, instructions, text string) (string, error)

// Endpoint is the text model that the settings name for memory, if they name one other than the local voice's.
func Endpoint(settings config.Values) (_ llm.Endpoint, ok bool) {
	endpoint := llm.Endpoint{
		BaseURL: cmp.Or(settings.Get(config.MemoryBaseURL), settings.DashScopeText()), APIKey: settings.Get(config.MemoryKey),
		Model: settings.Get(config.MemoryModel), Network: settings.Network(),
	}
	if !isDashScope(endpoint.BaseURL) {
		return endpoint, endpoint.BaseURL != config.Local
	}
	endpoint.APIKey = cmp.Or(endpoint.APIKey, settings.Get(config.DashScopeKey))
	return endpoint, endpoint.APIKey != ""
}

// isDashScope is narrower than aliyuncs.com, under which anyone can have a host.
func isDashScope(baseURL string) bool {
	address, err := url.Parse(baseURL)
	if err != nil || address.Scheme != "https" {
		return false
	}
	switch host := strings.ToLower(address.Hostname()); host {
	case "dashscope.aliyuncs.com", "dashscope-intl.aliyuncs.com", "dashscope-us.aliyuncs.com":
		return true
	default:
		return strings.HasSuffix(host, ".dashscope.aliyuncs.com") || strings.HasSuffix(host, ".maas.aliyuncs.com")
	}
}

// ModelAt asks an endpoint, and tells used what each call took.
func ModelAt(endpoint llm.Endpoint, used func(llm.Usage)) Model {
	return func(ctx context.Context, instructions, text string) (string, error) {
		reply, err := endpoint.Stream(ctx, llm.Request{
			Messages:    []llm.Message{{Role: llm.System, Text: instructions}, {Role: llm.User, Text: text}},
			Temperature: 0.01, // 0 would leave it to the server
		}, nil)
		if err == nil {
			used(reply.Usage)
		}
		return reply.Text, err
	}
}

// A proposal is what a model would do to one document.
type proposal struct {
	Document string `json:"document"`
	Edits    []struct {
		Old string `json:"old_text"`
		New string `json:"new_text"`
	} `json:"edits"`
	Append string `json:"append"`
}

var errNotJSON = errors.New("the model's answer is not the JSON that was asked for")

// propose takes the first JSON object of the model's answer, whatever stands around it.
func propose(ctx context.Context, model Model, instructions, text string) ([]proposal, error) {
	answer, err := model(ctx, instructions, text)
	if err != nil {
		return nil, err
	}
	var patch struct{ Changes []proposal }
	if json.NewDecoder(strings.NewReader(answer[max(strings.Index(answer, "{"), 0):])).Decode(&patch) != nil {
		return nil, errNotJSON
	}
	return patch.Changes, nil
}

// forModel is a document without its comments, and without any secret that was put there by hand.
func forModel(text string) string { return withoutSecrets(substance(textfile.Unix(text))) }
