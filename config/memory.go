package config

var memorySection = Section{"Memory", []*Setting{}}
