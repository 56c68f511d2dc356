//go:build full

package testscripts

func init() { full = true }
