package har

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Is reports whether data is a HAR, whole or not, whatever the order and size of its keys.
func Is(data []byte) bool {
	if !bytes.HasPrefix(bytes.TrimLeft(data, " \t\r\n"), []byte("{")) || !bytes.Contains(data, []byte(`"log"`)) {
		return false
	}
	errIsHAR := errors.New("it is a HAR")
	d := json.NewDecoder(bytes.NewReader(data))
	logIsFirst := true
	err := eachKey(d, func(key string) error {
		if key != "log" {
			logIsFirst = false
			return skip(d)
		}
		seen := map[string]bool{}
		return eachKey(d, func(key string) error {
			seen[key] = true
			hasEntries, hasMaker := seen["entries"], seen["creator"] || seen["pages"] || seen["_hostcheck"]
			// A host's message may have a "log" among its keys, so it then takes both signs.
			if logIsFirst && (hasEntries || hasMaker) || hasEntries && (hasMaker || seen["version"]) {
				return errIsHAR
			}
			return skip(d)
		})
	})
	return errors.Is(err, errIsHAR)
}

func skip(d *json.Decoder) error { return d.Decode(new(json.RawMessage)) }
