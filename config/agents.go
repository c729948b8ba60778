package config

var agentSection = Section{"Agents", []*Setting{}}
