package config

var recallSection = Section{"Recall", []*Setting{}}
