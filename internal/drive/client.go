package drive

// Client is a network client of Linux whose cache can outlive a save.
type Client uint8

// The clients.
const (
	OtherClient Client = iota

	// SMB trusts its cached text while it has a file open, even if size and time have changed. It counts on a call
	// from the server, which Samba does not make for a save on its own disk. Readers need DropText and CloseAtOnce.
	SMB

	// NFS4 never asks for the size of a file that the server has delegated to it. A file that is open while the
	// server restarts gets its delegation back, even if it was saved on the server's own disk meanwhile. Then its text
	// is cut or padded with zeros for as long as anyone keeps reading it. Readers need BypassCache.
	NFS4
)
