package modelhost

import (
	"hostcheck/contract"
	"hostcheck/contract/wire"
)

// IsRefusal reports whether a body says ok: false.
func IsRefusal(body wire.Value) bool {
	ok, isBool := body.Get("ok").Bool()
	return isBool && !ok
}

// RefusalCode is a body's error.code, or "" if that is no short string.
func RefusalCode(body wire.Value) string {
	if code := body.Get("error", "code").Text(); len(code) <= 200 {
		return code
	}
	return ""
}

// DescribeRefusal quotes what an error body says, in the contract's form or
// FastAPI's. It is "" if the body says nothing.
func DescribeRefusal(body wire.Value) string {
	code, message := body.Get("error", "code"), body.Get("error", "message")
	switch {
	case code.Exists() && message.Text() != "":
		return "code " + code.String() + ": " + wire.Quote(message.Text())
	case code.Exists():
		return "code " + code.String()
	case body.Get("error").Exists():
		return "error " + body.Get("error").String()
	case body.Get("detail").Exists():
		return "detail " + body.Get("detail").String()
	}
	return ""
}

// ReviewRefusal makes at most one finding, at the given level, on an object
// that is meant to refuse a request.
func ReviewRefusal(fs *contract.Findings, level contract.Level, body wire.Value) {
	var shape contract.Findings
	Schema.Check(&shape, "Refusal", body)
	if shape.Count() == 0 {
		return
	}
	f := *shape.List[len(shape.List)-1]
	f.Level, f.Message = level, "the refusal is not in the contract's form: "+f.Message
	if detail := body.Get("detail"); detail.Exists() {
		f.Path, f.Span, f.Found = "detail", detail.Span(), detail.String()
		f.Message = `the refusal is FastAPI's {"detail": …}, which has no error.code: the run could report only ` + ErrHost
		f.Fix = `Answer {"ok": false, "error": {"code": …, "message": …}}. Give RequestValidationError, and HTTPException if you raise it, a handler.`
		f.Code = `@app.exception_handler(RequestValidationError)
def refuse(request, error):
    return JSONResponse({"ok": False, "error": {"code": "input_error", "message": str(error)}}, 400)`
	}
	f.Edit = nil
	fs.Add(f)
}
