// Package assets holds the prompts, templates, catalogs and interface text that are built into the binary.
package assets
