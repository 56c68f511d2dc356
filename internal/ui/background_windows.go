package ui

func allowBackgroundReads() {}
