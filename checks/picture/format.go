package picture

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// MaxText is how many bytes of a message or a text body are shown.
const MaxText = 4000

// Number writes f with 4 significant digits, and a whole number in full.
func Number(f float64) string {
	if size := math.Abs(f); size >= 1000 && size < 1e9 || f == 0 {
		return strconv.Itoa(int(math.Round(f)))
	}
	return strconv.FormatFloat(f, 'g', 4, 64)
}

// Size writes a count of bytes.
func Size(bytes int) string {
	switch {
	case bytes < 1000:
		return strconv.Itoa(bytes) + " B"
	case bytes < 999_950:
		return strconv.FormatFloat(float64(bytes)/1e3, 'f', 1, 64) + " kB"
	}
	return strconv.FormatFloat(float64(bytes)/1e6, 'f', 1, 64) + " MB"
}

// Duration writes d with 3 significant digits.
func Duration(d time.Duration) string {
	value, unit := d.Hours(), " h"
	switch {
	case d < time.Second:
		value, unit = d.Seconds()*1000, " ms"
	case d < 2*time.Minute:
		value, unit = d.Seconds(), " s"
	case d < 2*time.Hour:
		value, unit = d.Minutes(), " min"
	}
	if value >= 100 {
		return Number(math.Round(value)) + unit
	}
	return strconv.FormatFloat(value, 'g', 3, 64) + unit
}

// Plain clips outside text, and spells out the characters that are invisible
// or that a terminal would obey once the text is copied there.
func Plain(text string, maxBytes int) string {
	var out strings.Builder
	for i, r := range text {
		switch {
		case i >= maxBytes:
			return out.String() + "…"
		case r == utf8.RuneError || unicode.IsGraphic(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// PlainLines is plain for text whose line breaks and tabs matter.
func PlainLines(data []byte, maxBytes int) string {
	text := string(data[:min(len(data), maxBytes)])
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text), "\n")
	for i, line := range lines {
		lines[i] = Plain(line, len(line))
	}
	text = strings.Join(lines, "\n")
	if len(data) > maxBytes {
		text += "\n… and " + Size(len(data)-maxBytes) + " more"
	}
	return text
}

// Finite reports whether f is neither NaN nor infinite.
func Finite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
