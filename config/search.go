package config

var searchSection = Section{"Web search", []*Setting{}}
