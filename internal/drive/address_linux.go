package drive

import (
	"os"
	"path"
	"strings"
)

// Address names a folder on a network drive as its server does, wherever the drive is mounted. It is "" if unknown.
func Address(dir string) string {
	table, _ := os.ReadFile("/proc/self/mountinfo")
	return addressIn(string(table), dir)
}

func addressIn(mountinfo, dir string) (address string) {
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace
	longest := 0
	for line := range strings.Lines(mountinfo) {
		left, right, _ := strings.Cut(line, " - ")
		mount, system := strings.Fields(left), strings.Fields(right)
		if len(mount) < 5 || len(system) < 2 {
			continue
		}
		point, source := strings.TrimSuffix(unescape(mount[4]), "/"), unescape(system[1])
		rest, ok := strings.CutPrefix(dir+"/", point+"/")
		if !ok || len(point) < longest {
			continue
		}
		longest, address = len(point), ""
		// Some drives give only their kind as the source, which names no share.
		if strings.Contains(source, ":") || strings.HasPrefix(source, "//") {
			address = path.Join(source, unescape(mount[3]), rest)
		}
	}
	return address
}
