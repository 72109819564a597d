package checks

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"hostcheck/contract/wire"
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
	Choices  []Choice
	// In is the kinds of input on which the option has an effect.
	In InputKind
	// CommandOnly marks an option that a browser cannot honour.
	CommandOnly bool
	// Consent marks an option that lets a run cost the host something, so it is never stored
	// or shared. Warning, if set, is what a user of the page confirms first.
	Consent bool
	Warning string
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
func (o *Option) Parse(text string) (any, error) {
	switch o.Type {
	case OptionSwitch:
		return explained[bool]("it takes no value")(strconv.ParseBool(text))
	case OptionInteger:
		return explained[int]("it is not a whole number")(strconv.Atoi(strings.TrimSpace(text)))
	case OptionNumber:
		return explained[float64]("give a number, such as 5.5")(parseDecimal(text))
	case OptionIntegers:
		return explained[[]int]("give whole numbers, such as 0,1,2")(parseIntegers(text))
	case OptionJSON:
		return json.RawMessage(text), nil
	case OptionFile:
		return []byte(text), nil
	default:
		return text, nil
	}
}

// explained replaces a parser's error with a message for the user.
func explained[T any](message string) func(T, error) (any, error) {
	return func(value T, err error) (any, error) {
		if err != nil {
			return nil, errors.New(message)
		}
		return value, nil
	}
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

// Validate says what is wrong with the option's value, by its flag's name.
func (o *Option) Validate(options Options) error {
	if !options.Has(o.Name) {
		return nil
	}
	if err := o.validateType(options); err != nil {
		return fmt.Errorf("--%s %w", o.Flag(), err)
	}
	if o.Check != nil {
		return o.Check(options)
	}
	return nil
}

func (o *Option) validateType(options Options) error {
	switch o.Type {
	case OptionSwitch:
		return hasType[bool](options, o, "true or false")
	case OptionInteger:
		if number, ok := lookUp[int](options, o.Name); ok {
			return o.validateRange(float64(number))
		}
		return errors.New("must be a whole number")
	case OptionNumber:
		if number, ok := lookUp[float64](options, o.Name); ok {
			return o.validateRange(number)
		}
		return errors.New("must be a number")
	case OptionIntegers:
		return hasType[[]int](options, o, "a list of whole numbers")
	case OptionChoice:
		chosen := OptionValue[string](options, o)
		if !slices.ContainsFunc(o.Choices, func(c Choice) bool { return c.Value == chosen }) {
			return fmt.Errorf("must be %s, not %s", o.ChoiceList(), wire.Quote(chosen))
		}
	case OptionDuration:
		if length, err := time.ParseDuration(OptionValue[string](options, o)); err != nil || length <= 0 {
			return errors.New("must be a time with its unit, such as 90s or 10m")
		}
	case OptionJSON:
		if _, err := wire.Parse(wire.JSON, OptionValue[json.RawMessage](options, o)); err != nil {
			return fmt.Errorf("is not JSON: %w", err)
		}
	case OptionFile:
		return hasType[[]byte](options, o, "the bytes of a file")
	case OptionText:
		return hasType[string](options, o, "text")
	}
	return nil
}

func hasType[T any](options Options, o *Option, wanted string) error {
	if _, ok := lookUp[T](options, o.Name); !ok {
		return errors.New("must be " + wanted)
	}
	return nil
}

func (o *Option) validateRange(number float64) error {
	if o.Max == 0 || number >= o.Min && number <= o.Max {
		return nil
	}
	plain := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	bounds := strings.TrimSpace(fmt.Sprintf("from %s to %s %s", plain(o.Min), plain(o.Max), o.Unit))
	return fmt.Errorf("must be %s, not %s", bounds, plain(number))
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
