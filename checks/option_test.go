package checks

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestANewOptionNeedsNoField(t *testing.T) {
	chunk := &Option{Name: "chunkRows", Type: OptionInteger, Default: 8, Min: 1, Max: 64}
	options := DefaultOptions()
	before := options
	options.Set(chunk, 16)
	if OptionValue[int](before, chunk) != 8 || len(before.Given()) > 0 {
		t.Errorf("a copy changed: %+v", before)
	}
	saved, err := json.Marshal(options)
	if err != nil || !strings.Contains(string(saved), `,"chunkRows":16}`) {
		t.Fatalf("%s, %v", saved, err)
	}
	var read Options
	if err := json.Unmarshal(saved, &read); err != nil {
		t.Fatal(err)
	}
	if OptionValue[int](read, chunk) != 16 || !slices.Equal(read.Given(), []string{"chunkRows"}) {
		t.Errorf("read %+v", read)
	}
	read.Set(chunk, 8)
	if read.Has(chunk.Name) {
		t.Error("the default counts as given")
	}
}

func TestAnOptionIsValidatedByItsDescription(t *testing.T) {
	choices := []Choice{{Value: "a"}, {Value: "b"}, {Value: "c"}}
	for _, test := range []struct {
		option          Option
		good, bad, want string
	}{
		{Option{Type: OptionInteger, Min: 1, Max: 64}, "64", "0", "must be from 1 to 64, not 0"},
		{Option{Type: OptionInteger}, "2", "2.5", "must be a whole number"},
		{Option{Type: OptionNumber, Max: 1}, "0.5", "1.5", "must be from 0 to 1, not 1.5"},
		{Option{Type: OptionSwitch}, "true", `"yes"`, "must be true or false"},
		{Option{Type: OptionChoice, Choices: choices}, `"b"`, `"d"`, `must be a, b or c, not "d"`},
		{Option{Type: OptionDuration}, `"10m"`, `"10"`, "must be a time with its unit, such as 90s or 10m"},
		{Option{Type: OptionIntegers}, "[1]", `["1"]`, "must be a list of whole numbers"},
	} {
		test.option.Name = "newOne"
		validate := func(value string) error {
			var options Options
			if err := json.Unmarshal([]byte(`{"newOne": `+value+`}`), &options); err != nil {
				t.Fatal(err)
			}
			return test.option.Validate(options)
		}
		if err := validate(test.good); err != nil {
			t.Errorf("%s: %v", test.good, err)
		}
		if err := validate(test.bad); err == nil || err.Error() != "--new-one "+test.want {
			t.Errorf("%s: got %v, want %q", test.bad, err, test.want)
		}
	}
}
