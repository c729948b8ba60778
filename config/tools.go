package config

var toolSection = Section{"MCP and OpenAPI tools", []*Setting{}}
