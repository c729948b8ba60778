package config

// Searching the past by meaning.
var (
	EmbeddingURL = &Setting{Name: "EMBEDDING_BASE_URL", kind: address("http", "https"),
		Help: "An OpenAI-compatible endpoint, such as `http://127.0.0.1:11434/v1`. With a model, recall also matches by meaning, and all that it searches is sent there."}
	EmbeddingModel = &Setting{Name: "EMBEDDING_MODEL_NAME",
		Help: "The embedding model's name there."}
	EmbeddingKey = &Setting{Name: "EMBEDDING_API_KEY", Secret: true, kind: token,
		Help: "That endpoint's key. No other key is ever sent to it."}
)

var recallSection = Section{"Recall", []*Setting{EmbeddingURL, EmbeddingModel, EmbeddingKey}}
