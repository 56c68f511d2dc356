package finding

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"hypervigilant/internal/secret"
	"hypervigilant/internal/store"
)

// ledgerMark starts the line of a review's message that holds its ledger. Nothing else can
// start a line of our messages that way: patches, listings and quotes all have a prefix.
const ledgerMark = "Findings of this review so far: "

// maxDismissedInLedger keeps the newest dismissals.
const maxDismissedInLedger = 100

// A Ledger is the findings of a review as its conversation holds them. Every message carries
// all of it, so the last message and the tool results after it are enough to rebuild the tracker.
type Ledger struct {
	Serial    int             `json:"n"` // the highest is the newest, across a review's conversations
	Open      []store.Finding `json:"open,omitempty"`
	Dismissed []store.Finding `json:"dismissed,omitempty"`

	lastReceipt int // may pass Serial: an attempt that is carried on takes a number and sends no ledger
}

func (tr *Tracker) ledgerText(all []store.Finding) string {
	ledger := Ledger{Serial: int(tr.serial.Add(1)), Open: inState(all, store.FindingOpen), Dismissed: inState(all, store.FindingDismissed)}
	ledger.Dismissed = ledger.Dismissed[max(0, len(ledger.Dismissed)-maxDismissedInLedger):]
	text := ledgerMark + encode(ledger) + "\n"
	if len(ledger.Open) > 0 {
		text += "Call ResolveFinding for each open one that is fixed; the others stay open without being reported again.\n"
	}
	if len(ledger.Dismissed) > 0 {
		text += "A person declined the dismissed ones: do not raise them again.\n"
	}
	return text
}

// encode gives one line of JSON, which stays readable when the finished message is masked.
func encode(value any) string {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings and numbers always encode
	return secret.EscapeKeys(strings.TrimSpace(line.String()))
}

// ReadLedger finds the ledger in a message that this program sent. Without one, Serial is 0.
func ReadLedger(message string) (ledger Ledger, err error) {
	for line := range strings.Lines(message) {
		if encoded, ok := strings.CutPrefix(line, ledgerMark); ok {
			if err := json.Unmarshal([]byte(encoded), &ledger); err != nil {
				return ledger, fmt.Errorf("its list of findings is unreadable: %w", err)
			}
			break
		}
	}
	return ledger, nil
}

// A receipt is the result of a review's tool call: what it did, and after which ledger.
type receipt struct {
	Serial int `json:"n"`
	store.Finding
}

func (tr *Tracker) receipt(verb string, f store.Finding) string {
	if tr.scope == "" {
		return verb + f.ID
	}
	f.Path = tr.secrets.Mask("", f.Path)
	return verb + encode(receipt{int(tr.serial.Load()), f})
}

// Replay applies the result that this program gave to a call of the named tool, unless the ledger holds it already.
func (l *Ledger) Replay(toolName, result string) error {
	verb, ours := map[string]string{ReportTool: recorded, ResolveTool: resolved}[toolName]
	encoded, done := strings.CutPrefix(result, verb)
	if !ours || !done {
		return nil
	}
	var r receipt
	if err := json.NewDecoder(strings.NewReader(encoded)).Decode(&r); err != nil {
		return fmt.Errorf("one of its findings is unreadable: %w", err)
	}
	if l.lastReceipt = max(l.lastReceipt, r.Serial); r.Serial < l.Serial || indexOf(l.Dismissed, r.ID) >= 0 {
		return nil
	}
	// The results of one step are listed in the model's order, which need not be the order they ran in.
	if i := indexOf(l.Open, r.ID); i >= 0 {
		r.Severity = graver(l.Open[i].Severity, r.Severity)
		l.Open = slices.Delete(l.Open, i, i+1)
	}
	if verb == recorded {
		l.Open = append(l.Open, r.Finding)
	}
	return nil
}

// Restore replaces the tracker by a ledger.
func (tr *Tracker) Restore(ledger Ledger) error {
	tr.serial.Store(int64(max(ledger.Serial, ledger.lastReceipt)))
	all := slices.Concat(ledger.Open, ledger.Dismissed)
	for i := range all {
		if all[i].State = store.FindingOpen; i >= len(ledger.Open) {
			all[i].State = store.FindingDismissed
		}
	}
	return tr.store.Update(func(tx *store.Tx) error {
		if err := tx.DropFindings(tr.scope); err != nil {
			return err
		}
		return tx.PutFindings(tr.scope, all...)
	})
}
