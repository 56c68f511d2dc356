package snapshot

import (
	"runtime"
	"time"
)

const (
	// workingFor is how long after a save someone counts as working, and nearbyFor how long they may well be back.
	workingFor = 20 * time.Second
	nearbyFor  = 10 * time.Minute
	// glanceAtOthers is how often, between the two, more than the latest file is looked at.
	glanceAtOthers = time.Second

	// Two writes within one tick of a drive's clock leave the same times. FAT's tick is two seconds.
	fineTick   = 25 * time.Millisecond
	coarseTick = 2500 * time.Millisecond

	// patience is how long a drive may stay silent before it counts as hung.
	patience = 10 * time.Second
)

// tuning is what differs between a local disk, where the cost is CPU, and a network drive, where it is round trips.
type tuning struct {
	cpuPercent    float64
	workingShares float64       // times cpuPercent, for full sweeps while someone works
	workingSweeps time.Duration // in one interval, while someone works
	editorFiles   int           // files that are hot for being open in an editor
	visitSize     int           // files that one goroutine takes at a time
	burstWidth    int           // visits at once while a caller waits
	sweepWidth    int           // visits at once in the background sweep
	pollerWidth   int           // visits at once in each other poller
	neighbours    int           // files that are hot for sharing a folder with one
	workedInFiles int           // files that are checked along with the folder times
	hotDepth      depth
	hotPeriod     time.Duration
	folderPeriod  time.Duration
	rehashPeriod  time.Duration
	saveGap       time.Duration // the longest that a file is taken to be missing or empty in the middle of a save
}

func tuningFor(network bool) tuning {
	if network {
		return tuning{
			cpuPercent: 6, visitSize: 32, burstWidth: 32, sweepWidth: 20, pollerWidth: 4, neighbours: 12, hotDepth: byOpening,
			hotPeriod: 100 * time.Millisecond, folderPeriod: 500 * time.Millisecond, rehashPeriod: 5 * time.Second,
			saveGap: 200 * time.Millisecond, workingShares: 1, workingSweeps: 2, editorFiles: 24,
		}
	}
	return tuning{
		cpuPercent: 2, visitSize: 256, burstWidth: min(runtime.GOMAXPROCS(0)+1, 8), sweepWidth: 1, pollerWidth: 1,
		neighbours: 48, workedInFiles: 800, hotDepth: byMetadata,
		hotPeriod: 25 * time.Millisecond, folderPeriod: 150 * time.Millisecond, rehashPeriod: 30 * time.Second,
		saveGap: 60 * time.Millisecond, workingShares: 10, workingSweeps: 3, editorFiles: 200,
	}
}

// How many times less often things are looked at while nobody works.
const (
	openSlowdown       = 3  // hot files, while any is open
	restSlowdown       = 80 // hot files, when everyone is away
	backgroundSlowdown = 3  // the whole tree, when everyone is away from one that is watched in the background
)

// nearbySlowdown is that of hot files while none is open. Waking up is most of what a small tree
// costs, while beside the sweep of a large one it hardly counts.
func nearbySlowdown(files int) time.Duration {
	return time.Duration(min(max(16_000/(files+1), openSlowdown), 16))
}
