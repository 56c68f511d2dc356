// Hypervigilant gives a folder a reviewer with a memory.
package main

import "hypervigilant/cmd"

func main() { cmd.Main() }
