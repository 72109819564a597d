package checks

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
)

// OptionValue gives an option's value, or else its default. T is the Go type that its [OptionType] names.
func OptionValue[T any](options Options, o *Option) T {
	value, ok := lookUp[T](options, o.Name)
	if !ok {
		value, _ = o.Default.(T)
	}
	return value
}

// lookUp fails for an option that has no value, or one of another type.
func lookUp[T any](options Options, name string) (value T, ok bool) {
	held := options.value(name)
	value, ok = held.(T)
	if ok || held == nil {
		return value, ok
	}
	// It was read from JSON, which does not say what Go type it has.
	encoded, err := json.Marshal(held)
	ok = err == nil && json.Unmarshal(encoded, &value) == nil
	return value, ok
}

// value is nil for an option that has none.
func (o Options) value(name string) any {
	pointer, isField := o.fields()[name]
	if !isField {
		return o.More[name]
	}
	return fieldValue(pointer)
}

func fieldValue(pointer any) any {
	field := reflect.ValueOf(pointer).Elem()
	if field.IsZero() && field.Kind() != reflect.Int && field.Kind() != reflect.String {
		return nil
	}
	return reflect.Indirect(field).Interface()
}

// Has reports whether the option of that name was given: its value is not that of [DefaultOptions].
// Decisions that were set count even then, since they bound a run that has a length of its own, such as a replay.
func (o Options) Has(name string) bool {
	if name == DecisionsOption.Name && o.counted {
		return true
	}
	return !reflect.DeepEqual(o.value(name), DefaultOptions().value(name))
}

// Given lists the names of the options whose values are not the defaults, sorted.
func (o Options) Given() []string {
	own, usual := o.fields(), new(DefaultOptions()).fields()
	names := slices.AppendSeq(slices.Collect(maps.Keys(own)), maps.Keys(o.More))
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool {
		if pointer, isField := own[name]; isField {
			return reflect.DeepEqual(fieldValue(pointer), fieldValue(usual[name]))
		}
		return o.More[name] == nil
	})
}

// Set gives an option a value of the Go type that its [OptionType] names. Copies of o are left as they were.
func (o *Options) Set(option *Option, value any) {
	pointer, isField := o.fields()[option.Name]
	if !isField {
		more := map[string]any{}
		maps.Copy(more, o.More)
		more[option.Name] = value
		if value == nil || value == false || value == "" || reflect.DeepEqual(value, option.Default) {
			delete(more, option.Name)
		}
		o.More = more
		return
	}
	o.counted = o.counted || option.Name == DecisionsOption.Name
	field := reflect.ValueOf(pointer).Elem()
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
	}
	reflect.Indirect(field).Set(reflect.ValueOf(value))
}

// Copy takes over the value that the option of that name has in from.
func (o *Options) Copy(name string, from Options) {
	pointer, isField := o.fields()[name]
	if !isField {
		o.Set(&Option{Name: name}, from.More[name])
		return
	}
	reflect.ValueOf(pointer).Elem().Set(reflect.ValueOf(from.fields()[name]).Elem())
}

// optionFields is [Options] without its methods.
type optionFields Options

// MarshalJSON writes the options of More beside the fields.
func (o Options) MarshalJSON() ([]byte, error) {
	fields, err := json.Marshal(optionFields(o))
	if err != nil || len(o.More) == 0 {
		return fields, err
	}
	more, err := json.Marshal(o.More)
	if err != nil {
		return nil, err
	}
	return slices.Concat(fields[:len(fields)-1], []byte(","), more[1:]), nil
}

// UnmarshalJSON keeps in More what no field takes.
func (o *Options) UnmarshalJSON(data []byte) error {
	var all map[string]json.RawMessage
	if err := json.Unmarshal(data, &all); err != nil {
		return err
	}
	for name, encoded := range all {
		if _, isField := o.fields()[name]; isField || name == savedRequest {
			continue
		}
		var value any
		if err := json.Unmarshal(encoded, &value); err != nil {
			return err
		}
		o.Set(&Option{Name: name}, value)
	}
	return json.Unmarshal(data, (*optionFields)(o))
}
