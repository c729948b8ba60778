package intent

import (
	"context"
	"flag"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"qwenaudio/assets"
	"qwenaudio/internal/models"
	"qwenaudio/internal/testkit/tiny"
)

var update = flag.Bool("update", false, "fit assets/classifiers again, which downloads both embedding models")

func TestShippedClassifiersAreFittedToTheExamples(t *testing.T) {
	_, digest := lesson()
	for name, multilingual := range map[string]bool{"minilm": false, "minilm-multilingual": true} {
		t.Run(name, func(t *testing.T) {
			if *update {
				refit(t, name)
			} else if shipped, err := unpack(assets.Classifier(multilingual)); err != nil || shipped.Lesson != digest {
				t.Errorf("it is out of date (%v): run go test ./session/intent -run Shipped -update", err)
			}
		})
	}
}

func refit(t *testing.T, name string) {
	store := models.Open(models.Options{Dir: tiny.Dir(t), HubEndpoint: os.Getenv("HF_ENDPOINT")})
	pulled, err := store.Pull(t.Context(), models.Choice{Set: "tiny", Embedder: name, ExternalLLM: true}, models.PullOptions{Aside: true})
	if err != nil {
		t.Fatal(err)
	}
	model := Model{embed: embedderOf(t, pulled.Kit), multilingual: pulled.Kit.Multilingual}
	fitted, err := model.fit(t.Context())
	if err == nil {
		err = os.WriteFile("../../assets/classifiers/"+name+".gob.gz", fitted.pack(), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// embedded is how many texts Learn has embedded before a request can be decided.
func embedded(t *testing.T, embed Embed, dir string) int32 {
	var count atomic.Int32
	_, err := Learn(t.Context(), func(ctx context.Context, text string) ([]float32, error) {
		count.Add(1)
		return embed(ctx, text)
	}, false, dir)
	if err != nil {
		t.Fatal(err)
	}
	return count.Load()
}

func TestOnlyAModelFromOutsideTheCatalogIsFittedAndOnlyOnce(t *testing.T) {
	minilm, dir := embedderOf(t, tiny.Kit(t)), t.TempDir()
	if count := embedded(t, minilm, dir); count != 1 {
		t.Errorf("minilm embedded %d texts", count)
	}
	vector, err := minilm(t.Context(), signed)
	if err != nil {
		t.Fatal(err)
	}
	slices.Reverse(vector)
	other := func(context.Context, string) ([]float32, error) { return vector, nil }
	if first, second := embedded(t, other, dir), embedded(t, other, dir); first < 1000 || second != 1 {
		t.Errorf("another model of its size embedded %d texts, and then %d", first, second)
	}
}
