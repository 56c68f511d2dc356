package hooks

import "syscall"

// detach leaves the console, so that neither Ctrl-C nor closing it ends the worker.
func detach() { _, _, _ = syscall.NewLazyDLL("kernel32.dll").NewProc("FreeConsole").Call() }
