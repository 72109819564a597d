package views

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// number writes f with 4 significant digits, and a whole number in full.
func number(f float64) string {
	if size := math.Abs(f); size >= 1000 && size < 1e9 || f == 0 {
		return strconv.Itoa(int(math.Round(f)))
	}
	return strconv.FormatFloat(f, 'g', 4, 64)
}

func size(bytes int) string {
	switch {
	case bytes < 1000:
		return strconv.Itoa(bytes) + " B"
	case bytes < 999_950:
		return strconv.FormatFloat(float64(bytes)/1e3, 'f', 1, 64) + " kB"
	}
	return strconv.FormatFloat(float64(bytes)/1e6, 'f', 1, 64) + " MB"
}

func duration(d time.Duration) string {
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
		return number(math.Round(value)) + unit
	}
	return strconv.FormatFloat(value, 'g', 3, 64) + unit
}

// plain clips outside text, and spells out the characters that are invisible
// or that a terminal would obey once the text is copied there.
func plain(text string, maxBytes int) string {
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

// plainLines is plain for text whose line breaks and tabs matter.
func plainLines(data []byte, maxBytes int) string {
	text := string(data[:min(len(data), maxBytes)])
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text), "\n")
	for i, line := range lines {
		lines[i] = plain(line, len(line))
	}
	if text = strings.Join(lines, "\n"); len(data) > maxBytes {
		text += "\n… and " + size(len(data)-maxBytes) + " more"
	}
	return text
}

func finite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
