// Package route names the conversations that changes go to.
package route

import "strings"

// Project is the route of the one project conversation.
const Project = "project"

const (
	filePrefix  = "file:"
	namedPrefix = "named:"
)

// File is the route of a file's own conversation.
func File(path string) string { return filePrefix + path }

// Path is the file that a file's route belongs to, and "" for any other route.
func Path(route string) string { return after(filePrefix, route) }

// Named is the route of a prompt rule's conversation.
func Named(name string) string { return namedPrefix + name }

// Name is the conversation that a named route stands for, and "" for any other route.
func Name(route string) string { return after(namedPrefix, route) }

// IsNamed reports a named conversation, which never writes.
func IsNamed(route string) bool { return Name(route) != "" }

func after(prefix, route string) string {
	if rest, found := strings.CutPrefix(route, prefix); found {
		return rest
	}
	return ""
}
