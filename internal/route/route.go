// Package route names the conversations that changes go to.
package route

import "strings"

// Project is the route of the one project conversation.
const Project = "project"

const namedPrefix = "named:"

// File is the route of a file's own conversation.
func File(path string) string { return "file:" + path }

// Named is the route of a prompt rule's conversation.
func Named(name string) string { return namedPrefix + name }

// Name is the conversation that a named route stands for, and "" for any other route.
func Name(route string) string {
	if name, named := strings.CutPrefix(route, namedPrefix); named {
		return name
	}
	return ""
}

// IsNamed reports a named conversation, which never writes.
func IsNamed(route string) bool { return Name(route) != "" }
