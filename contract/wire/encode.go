package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/vmihailenco/msgpack/v5"
)

// Field is one entry of an [Object]. Key is a string or, in msgpack, any value.
type Field struct{ Key, Value any }

// Object is a map to encode that keeps its order and may repeat a key.
type Object []Field

// Obj makes an Object of alternating keys and values.
func Obj(keysAndValues ...any) Object {
	object := make(Object, 0, len(keysAndValues)/2)
	for pair := range slices.Chunk(keysAndValues, 2) {
		object = append(object, Field{pair[0], pair[1]})
	}
	return object
}

// With returns a copy of o in which key has value.
func (o Object) With(key string, value any) Object {
	changed := slices.Clone(o)
	if i := slices.IndexFunc(o, func(f Field) bool { return f.Key == key }); i >= 0 {
		changed[i].Value = value
		return changed
	}
	return append(changed, Field{key, value})
}

// Without returns a copy of o that lacks the keys.
func (o Object) Without(keys ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(f Field) bool {
		key, isString := f.Key.(string)
		return isString && slices.Contains(keys, key)
	})
}

// Raw is bytes that [Encode] writes as they are.
type Raw []byte

// Encode writes a value made of nil, bool, int, int64, float32, float64,
// string, []byte, [Raw], [Object], []any, []string, []int and []float64. In
// JSON, a float keeps its point, NaN is written as Python writes it, and bytes
// become base64. Any other type is a bug in the caller, and panics.
func Encode(format Format, value any) []byte {
	e := &encoder{}
	if format == Msgpack {
		e.pack = msgpack.NewEncoder(&e.out)
	}
	if err := e.value(value); err != nil {
		panic(err)
	}
	return e.out.Bytes()
}

type encoder struct {
	out  bytes.Buffer
	pack *msgpack.Encoder // nil for JSON
}

func (e *encoder) value(value any) error {
	switch v := value.(type) {
	case Raw:
		e.out.Write(v)
		return nil
	case Object:
		return e.object(v)
	case []any:
		return encodeList(e, v)
	case []string:
		return encodeList(e, v)
	case []int:
		return encodeList(e, v)
	case []float64:
		return encodeList(e, v)
	case int:
		return e.value(int64(v))
	}
	if e.pack != nil {
		return e.packScalar(value)
	}
	return e.writeScalar(value)
}

func (e *encoder) packScalar(value any) error {
	switch v := value.(type) {
	case nil:
		return e.pack.EncodeNil()
	case bool:
		return e.pack.EncodeBool(v)
	case int64:
		return e.pack.EncodeInt(v)
	case float32:
		return e.pack.EncodeFloat32(v)
	case float64:
		return e.pack.EncodeFloat64(v)
	case string:
		return e.pack.EncodeString(v)
	case []byte:
		err := e.pack.EncodeBytesLen(len(v)) // EncodeBytes would write a nil slice as nil
		e.out.Write(v)
		return err
	}
	return fmt.Errorf("wire: cannot encode a %T", value)
}

func (e *encoder) writeScalar(value any) error {
	switch v := value.(type) {
	case nil:
		e.out.WriteString("null")
	case bool:
		e.out.WriteString(strconv.FormatBool(v))
	case int64:
		e.out.WriteString(strconv.FormatInt(v, 10))
	case float32:
		e.out.WriteString(floatText(float64(v)))
	case float64:
		e.out.WriteString(floatText(v))
	case []byte:
		e.out.WriteString(`"` + base64.StdEncoding.EncodeToString(v) + `"`)
	case string:
		text := json.NewEncoder(&e.out)
		text.SetEscapeHTML(false)
		if err := text.Encode(v); err != nil {
			return err
		}
		e.out.Truncate(e.out.Len() - 1) // the encoder's newline
	default:
		return fmt.Errorf("wire: cannot encode a %T", value)
	}
	return nil
}

// mark writes JSON's punctuation.
func (e *encoder) mark(b byte) {
	if e.pack == nil {
		e.out.WriteByte(b)
	}
}

func encodeList[T any](e *encoder, items []T) (err error) {
	if e.pack != nil {
		err = e.pack.EncodeArrayLen(len(items))
	}
	e.mark('[')
	for i := 0; i < len(items) && err == nil; i++ {
		if i > 0 {
			e.mark(',')
		}
		err = e.value(items[i])
	}
	e.mark(']')
	return err
}

func (e *encoder) object(fields Object) (err error) {
	if e.pack != nil {
		err = e.pack.EncodeMapLen(len(fields))
	}
	e.mark('{')
	for i := 0; i < len(fields) && err == nil; i++ {
		if i > 0 {
			e.mark(',')
		}
		if err = e.value(fields[i].Key); err == nil {
			e.mark(':')
			err = e.value(fields[i].Value)
		}
	}
	e.mark('}')
	return err
}
