package ui

import (
	"os"

	"golang.org/x/sys/windows"
)

func flushInput(f *os.File) error { return windows.FlushConsoleInputBuffer(windows.Handle(f.Fd())) }
