//go:build race

package testscripts

func init() { race = true }
