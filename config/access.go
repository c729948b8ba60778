package config

// AllowedOrigins are the names by which the TCP port may be reached, besides loopback.
var AllowedOrigins = &Setting{Name: "QWEN_AUDIO_AGENT_ALLOWED_ORIGINS",
	Help: "The origins of your TLS proxies, with commas between, as in `https://desk.example.org`. The port refuses any other host name but loopback."}
