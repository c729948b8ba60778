package config

var taskSection = Section{"Tasks", []*Setting{}}
