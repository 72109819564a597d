package checks

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Option describes an option. Its flag, its line of --help, its control on the
// page and its JS type are made from this. [Options] holds the values.
type Option struct {
	// Name is the option's name in the JS API and in a saved run: its flag in camel case.
	Name string
	// Label is the name of its control, and Hint is what follows that, such as "(ms)".
	Label, Hint string
	Type        OptionType
	// Arg stands for the value in --help, and Help is the rest of that line, without the default.
	Arg, Help string
	// Default is the value of an option that was not given, or nil. Unset then says what happens without one.
	Default any
	Unset   string
	// Min and Max bound a number, if Max is not 0. Unit follows them in a message.
	Min, Max float64
	Unit     string
	// Wanted, if set, is what to ask for when a value does not parse, as in "a speed, such as 5.5".
	Wanted  string
	Choices []Choice
	// In is the kinds of input on which the option has an effect.
	In InputKind
	// CommandOnly marks an option that a browser cannot honour.
	CommandOnly bool
	// Consent marks an option that lets a run cost the host something, so it is never stored
	// or shared. Warning, if set, is what a user of the page confirms first.
	Consent bool
	Warning string
	// Files is set if the flag is repeatable, and names files or folders that make one value.
	Files *FileSet
	// Check, if set, validates what the type and the bounds do not.
	Check func(Options) error
}

// Choice is one value of an option of the type [OptionChoice].
type Choice struct{ Value, Label string }

// OptionType is the kind of an option's value.
type OptionType string

// The types of options, each with the Go type of its value.
const (
	OptionSwitch   OptionType = "switch"   // bool
	OptionInteger  OptionType = "integer"  // int
	OptionNumber   OptionType = "number"   // float64
	OptionIntegers OptionType = "integers" // []int
	OptionText     OptionType = "text"     // string
	OptionChoice   OptionType = "choice"   // string
	OptionDuration OptionType = "duration" // string, which time.ParseDuration reads
	OptionJSON     OptionType = "json"     // json.RawMessage; the flag names a file
	OptionFile     OptionType = "file"     // []byte; the flag names a file
)

// InputKind is a set of the ways in which evidence comes.
type InputKind int

// The kinds of input. A demo is a live run.
const (
	InSaved InputKind = 1 << iota
	InLive
)

// Flag is the option's flag, without its dashes.
func (o *Option) Flag() string { return flagOf(o.Name) }

func flagOf(name string) string {
	var flag strings.Builder
	for _, letter := range name {
		if unicode.IsUpper(letter) {
			flag.WriteByte('-')
		}
		flag.WriteRune(unicode.ToLower(letter))
	}
	return flag.String()
}

// DefaultText is the default as a user would type it, or "".
func (o *Option) DefaultText() string {
	if o.Default == nil {
		return ""
	}
	return fmt.Sprint(o.Default)
}

// Parse reads a value as people type it. For a file, text is its content.
func (o *Option) Parse(text string) (value any, err error) {
	var complaint string
	switch o.Type {
	case OptionSwitch:
		value, err = strconv.ParseBool(text)
		complaint = "it takes no value"
	case OptionInteger:
		value, err = strconv.Atoi(strings.ReplaceAll(strings.TrimSpace(text), "_", ""))
		complaint = "it is not a whole number"
	case OptionNumber:
		value, err = parseDecimal(text)
		complaint = "give a number, such as 5.5"
	case OptionIntegers:
		value, err = parseIntegers(text)
		complaint = "give whole numbers, such as 0,1,2"
	case OptionJSON:
		value = json.RawMessage(text)
	case OptionFile:
		value = []byte(text)
	default:
		value = text
	}
	switch {
	case err == nil:
		return value, nil
	case o.Wanted != "":
		return nil, errors.New("give " + o.Wanted)
	}
	return nil, errors.New(complaint)
}

// parseDecimal takes a decimal point or a decimal comma.
func parseDecimal(text string) (float64, error) {
	return strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
}

func parseIntegers(list string) ([]int, error) {
	var numbers []int
	for text := range strings.SplitSeq(strings.Trim(list, "[], "), ",") {
		number, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}

// ChoiceList gives the values of the choices, as in "a, b or c".
func (o *Option) ChoiceList() string {
	var values []string
	for _, choice := range o.Choices {
		values = append(values, choice.Value)
	}
	return joinWords(values, "or")
}

func joinWords(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
