package selection

import (
	"strconv"
	"strings"

	"hypervigilant/internal/store"
)

// TempPrefix starts the name of the file through which a watched one is replaced, and of the folder that holds replaced files.
const TempPrefix = store.TempPrefix

var (
	temporaryPrefixes = []string{
		".#",              // Emacs
		"~$",              // Microsoft Office
		".~lock.",         // LibreOffice
		".goutputstream-", // GNOME
		".syncthing.", "~syncthing~",
		"._", ".DS_Store", ".smbdelete", // macOS
		".fuse_hidden", ".nfs0", // deleted while open, on a network drive
	}
	temporarySuffixes = []string{
		"~", ".tmp", ".kate-swp", ".crswap", ".crdownload", ".vsctmp",
		"___jb_tmp___", "___jb_old___", "___jb_bak___", // JetBrains
	}
)

// isTemporary recognises what editors and file servers put beside a file while it is open or being saved.
func isTemporary(path string) bool {
	if strings.Contains(path, TempPrefix) {
		return true
	}
	name := path[strings.LastIndexByte(path, '/')+1:]
	for _, prefix := range temporaryPrefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	for _, suffix := range temporarySuffixes {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return isVimSwap(name) || isVimProbe(name) || isEmacsAutosave(name) || isNumberedTemp(name) || isSedTemp(name)
}

// isVimSwap matches .name.swp and its successors .swo, .swn and so on.
func isVimSwap(name string) bool {
	return len(name) >= len(".swp") && name[0] == '.' && (name[len(name)-4:len(name)-1] == ".sw" || strings.HasSuffix(name, ".swpx"))
}

// isVimProbe matches the file with which Vim tests a folder: 4913, or 123 more for each name that is taken.
func isVimProbe(name string) bool {
	if len(name) != 4 {
		return false
	}
	n, err := strconv.Atoi(name)
	return err == nil && n >= 4913 && n < 4913+5*123 && (n-4913)%123 == 0
}

func isEmacsAutosave(name string) bool {
	return len(name) > 2 && name[0] == '#' && name[len(name)-1] == '#'
}

// isNumberedTemp matches name.tmp.PID.TIME, which Node programs rename into place.
func isNumberedTemp(name string) bool {
	_, rest, ok := strings.Cut(name, ".tmp.")
	return ok && strings.Trim(rest, "0123456789abcdef.") == "" && strings.ContainsAny(rest, "0123456789")
}

// isSedTemp matches the sedXXXXXX of `sed -i`. Words such as "sedatives" have no capital or digit.
func isSedTemp(name string) bool {
	random, ok := strings.CutPrefix(name, "sed")
	return ok && len(random) == 6 && !strings.ContainsAny(random, "._- ") &&
		strings.ContainsAny(random, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")
}
