package secrets

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"hostcheck/checks"
	"hostcheck/checks/shell"
	"hostcheck/contract/wire"
)

// Messages is an input with all but its messages blanked, as a transcript that
// [Judge] returned has it. It is nil if the transcript has nothing of that input.
func Messages(t *checks.Transcript, input string) []byte {
	bodies := t.Bodies()
	i := slices.IndexFunc(bodies, func(body *checks.Body) bool { return body.Source.Name == input })
	if i < 0 {
		return nil
	}
	return bodies[i].Source.Data
}

// Retell writes what a transcript that [Judge] returned has of an input, as a terminal would show it.
func Retell(t *checks.Transcript, input string) []byte {
	var out bytes.Buffer
	for _, d := range t.Documents {
		if d.Body.Source.Name == input {
			fmt.Fprintf(&out, "$ cat message\n%s\n", asText(d.Body))
		}
	}
	for _, x := range t.Exchanges {
		if body := x.Body(); x.Response != nil && (body == nil || body.Source.Name == input) {
			retellExchange(&out, x)
		}
	}
	return out.Bytes()
}

func retellExchange(out *bytes.Buffer, x *checks.Exchange) {
	margin := ""
	switch request := x.Request; {
	case x.Bearer != checks.BearerUnknown && request.URL != "":
		margin = "< "
		fmt.Fprintf(out, "> %s %s HTTP/1.1\n", request.Method, request.URL)
		if x.Bearer == checks.BearerWrong {
			fmt.Fprintf(out, "> Authorization: Bearer %s\n", checks.WrongToken)
		} else if x.Bearer != checks.BearerNone {
			fmt.Fprintf(out, "> Authorization: Bearer %s\n", blankValue)
		}
		out.WriteString(">\n")
	case request.URL != "":
		fmt.Fprintf(out, "$ curl -i -X %s %s\n", shell.Quote(request.Method), shell.Quote(request.URL))
	case out.Len() > 0:
		out.WriteString("$ cat reply\n")
	}
	fmt.Fprintf(out, "%s%s %d\n", margin, cmp.Or(x.Response.Proto, "HTTP/1.1"), x.Response.Status)
	for _, field := range x.Response.Header {
		fmt.Fprintf(out, "%s%s: %s\n", margin, field.Name, field.Value)
	}
	fmt.Fprintln(out, strings.TrimSpace(margin))
	if body := x.Body(); body != nil {
		fmt.Fprintf(out, "%s\n", asText(body))
	}
}

// asText is a message as text: as Python printed it, or in hex if it is binary.
func asText(body *checks.Body) []byte {
	switch {
	case body.Printed:
		span := body.InSource(wire.Span{Length: len(body.Data)})
		return body.Source.Data[span.Offset:span.End()]
	case utf8.Valid(body.Data):
		return body.Data
	}
	return hex.AppendEncode(nil, body.Data)
}
