package models

import (
	"context"
	"errors"
)

const MirrorHost = "hf-mirror.com"

var ErrUnreachable = errors.New("cannot be reached")

type Store struct{}

type Listing struct {
	Sets  []Offer `json:"sets"`
	Parts []Part  `json:"parts"`
}

type Removal struct {
	Removed, Kept []string
	Freed         int64
}

func Open(Options) *Store                    { return &Store{} }
func (s *Store) Resolve(Choice) (Kit, error) { return Kit{}, ErrMissing }
func (s *Store) Offers(Choice) []Offer       { return nil }
func (s *Store) List(Choice) Listing         { return Listing{} }
func (s *Store) Pull(context.Context, Choice, PullOptions) (Result, error) {
	return Result{}, errors.ErrUnsupported
}

// PullNamed fetches a set, or a single part.
func (s *Store) PullNamed(ctx context.Context, name string, c Choice, o PullOptions) (Result, error) {
	return Result{}, errors.ErrUnsupported
}
func (s *Store) Remove(ctx context.Context, name string, c Choice) (Removal, error) {
	return Removal{}, errors.ErrUnsupported
}
