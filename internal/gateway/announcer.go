package gateway

import "qwenaudio/internal/api"

type announcer struct{}

func (*announcer) observe(api.Event) {}
