package ui

import "os"

func allowBackgroundReads() {}

func isBackground(*os.File) bool { return false }
