package access

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// maxBuckets bounds the memory. Callers past it share one allowance.
const maxBuckets = 4096

// Rates give each caller an allowance that refills with time. They need no timer.
type Rates struct {
	every time.Duration
	burst int

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
}

// NewRates allow each caller burst at once, and then one in each period.
func NewRates(burst int, period time.Duration) *Rates {
	return &Rates{every: period, burst: burst, buckets: map[string]*rate.Limiter{}}
}

// Spend takes one of the caller's allowance, and reports whether there was one.
func (r *Rates) Spend(caller string) bool {
	allowed, _ := r.Try(caller, func() bool { return false })
	return allowed
}

// Try runs attempt if the caller has any allowance left. Only a failure is paid for.
func (r *Rates) Try(caller string, attempt func() bool) (tried, succeeded bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch bucket := r.bucket(caller); {
	case bucket.Tokens() < 1:
		return false, false
	case attempt():
		return true, true
	default:
		return bucket.Allow(), false
	}
}

// bucket needs r.mu.
func (r *Rates) bucket(caller string) *rate.Limiter {
	if r.buckets[caller] == nil && len(r.buckets) >= maxBuckets {
		maps.DeleteFunc(r.buckets, func(_ string, bucket *rate.Limiter) bool { return bucket.Tokens() >= float64(r.burst) })
		if len(r.buckets) >= maxBuckets {
			caller = ""
		}
	}
	if r.buckets[caller] == nil {
		r.buckets[caller] = rate.NewLimiter(rate.Every(r.every), r.burst)
	}
	return r.buckets[caller]
}
