// Package benchkit is what benchkit's SIM server protocol says, and what its
// report exporter asks of a run record: the messages, our JSON Schema for
// them, and the rules.
package benchkit

import (
	_ "embed"
	"slices"
	"strings"

	"hostcheck/contract"
)

// The ids that messages and files carry.
const (
	ID          = "starvla-rsi.sim-server/v1"
	GatewayID   = "starvla-rsi.bench-gateway/v1"
	RejectionID = "starvla-rsi.action-rejection/v1"
	RecordID    = "starvla-rsi.eval/v1"
	ReportID    = "starvla-rsi.basic-result/v1"
)

// The contract's own limits. Passing one is a failure.
const (
	MaxMessage    = 16 << 20 // bytes
	MaxChunk      = 1 << 20  // bytes of a file in one reply
	MaxEpisodes   = 10_000
	MaxRecordFile = 64 << 20  // bytes
	MaxRecord     = 128 << 20 // bytes

	maxFiles     = 100_000
	maxFileBytes = 16 << 30
)

//go:embed sim-server.v1.schema.json
var schemaFile []byte

// Schema has a definition for the envelopes, and for the result of each operation.
var Schema = contract.NewSchema(schemaFile)

// Params lists the parameters of an operation, and reports whether there is such an operation.
func Params(op string) (names []string, known bool) {
	switch op {
	case "describe":
		return nil, true
	case "open":
		return []string{"episode_id"}, true
	case "reset":
		return []string{"session_id", "sequence"}, true
	case "step":
		return []string{"session_id", "sequence", "action"}, true
	case "metrics", "finish":
		return []string{"session_id"}, true
	case "read_artifact":
		return []string{"session_id", "path", "offset"}, true
	}
	return nil, false
}

const errorCodes = `invalid_framing invalid_length incomplete_request service_request_failed invalid_envelope
server_identity_mismatch unknown_operation invalid_fields unknown_episode episode_already_claimed server_busy
unknown_session invalid_sequence invalid_session_state invalid_action native_or_observation_failed
native_metrics_failed native_open_failed artifacts_not_finalized invalid_artifact_path invalid_artifact_request
artifact_changed artifact_limit_exceeded artifact_symlink nonregular_artifact artifact_finalization_failed
media_retention_receipt_collision media_retention_changed`

// KnownCode reports whether upstream's client knows an error code. If not, it
// gives the code that was probably meant, or "".
func KnownCode(code string) (known bool, near string) {
	codes := strings.Fields(errorCodes)
	if slices.Contains(codes, code) {
		return true, ""
	}
	return false, contract.Nearest(code, codes)
}
