package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"qwenaudio/internal/plain"
)

// The user's own tools.
var (
	MCPConfig = &Setting{Name: "QWEN_AUDIO_FRONTEND_MCP_CONFIG", kind: path,
		Help: "The file of MCP servers. Unset, the profile's, or `mcp.json` in the data directory."}
	OpenAPIConfig = &Setting{Name: "QWEN_AUDIO_FRONTEND_OPENAPI_CONFIG", kind: path,
		Help: "The file of OpenAPI services. Unset, the profile's, or `openapi.json` in the data directory."}
	FrontendProfile = &Setting{Name: "QWEN_AUDIO_FRONTEND_PROFILE", kind: path,
		Help: "A bundle that names those two files and an `ASSISTANT.md`. Each one's own setting wins over it."}
)

var toolSection = Section{"MCP and OpenAPI tools", []*Setting{MCPConfig, OpenAPIConfig, FrontendProfile}}

// findToolFiles gives the files that no setting names their place: the profile's, or else the data directory.
func (c *Config) findToolFiles() {
	for setting, name := range map[*Setting]string{MCPConfig: "mcp.json", OpenAPIConfig: "openapi.json"} {
		if file := c.Values.Get(setting); file == "" {
			c.Values[setting.Name] = filepath.Join(c.Dirs.Data, name)
		} else if _, err := os.Stat(file); err != nil {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s names %s, which is not there", setting.Name, file))
		}
	}
	if c.Values.Get(FrontendProfile) == "" {
		return
	}
	parts, err := readFrontendProfile(c.Values.Get(FrontendProfile))
	if err != nil {
		c.Blame(FrontendProfile, fmt.Errorf("names a profile that cannot be used: %w", err))
	}
	for setting, file := range parts {
		if _, overridden := c.Sources[setting]; !overridden {
			c.Values[setting.Name], c.Sources[setting] = file, c.Sources[FrontendProfile]
		}
	}
}

type frontendProfile struct {
	Schema      string `json:"$schema"`
	Version     int    `json:"version"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Assistant   string `json:"assistant"`
	ToolSources struct {
		MCP     string `json:"mcp"`
		OpenAPI string `json:"openapi"`
	} `json:"toolSources"`
}

// readFrontendProfile returns the files of a bundle, by the settings that they stand for.
func readFrontendProfile(file string) (map[*Setting]string, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var profile frontendProfile
	decoder := json.NewDecoder(strings.NewReader(plain.Decode(content)))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&profile); {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", file, err)
	case profile.Version != 1:
		return nil, errors.New(`its "version" must be 1`)
	case profile.Name == "" || utf8.RuneCountInString(profile.Name) > 80 || utf8.RuneCountInString(profile.Description) > 280:
		return nil, errors.New(`it needs a "name" of at most 80 characters, and its "description" may have 280`)
	}
	parts := map[*Setting]string{}
	for setting, part := range map[*Setting]string{AssistantPath: profile.Assistant, MCPConfig: profile.ToolSources.MCP, OpenAPIConfig: profile.ToolSources.OpenAPI} {
		if part == "" {
			continue
		}
		if parts[setting], err = bundledFile(file, part); err != nil {
			return nil, err
		}
	}
	if len(parts) == 0 {
		return nil, errors.New(`it names none of "assistant", "toolSources.mcp" and "toolSources.openapi"`)
	}
	return parts, nil
}

// bundledFile finds a part of a profile. A bundle may come from someone else, so no path or link may lead out of it.
func bundledFile(profile, part string) (string, error) {
	profile, err := filepath.EvalSymlinks(profile)
	if err != nil {
		return "", err
	}
	dir := filepath.Dir(profile)
	file, err := filepath.EvalSymlinks(filepath.Join(dir, part))
	info, _ := os.Stat(file)
	inside, _ := filepath.Rel(dir, file)
	if err != nil || filepath.IsAbs(part) || !filepath.IsLocal(inside) || info == nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("%q must be the relative path of a file inside %s", part, dir)
	}
	return file, nil
}
