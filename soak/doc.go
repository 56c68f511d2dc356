// Package soak runs the program for long against the real App Server and a scripted model: once under
// random kills, and once for many turns. Without flags it runs a short form; `make soak` runs it in full.
// It needs Linux.
package soak
