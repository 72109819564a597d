package checks

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hostcheck/contract/wire"
)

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
