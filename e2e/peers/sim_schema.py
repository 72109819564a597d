"""Validates the replies of a capture against hostcheck's schema with a validator that is not ours.

Prints how many results were valid. An invalid one raises.
"""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator

RESULTS = {
    "describe": "Describe",
    "open": "OpenResult",
    "reset": "ResetResult",
    "step": "StepResult",
    "metrics": "MetricsResult",
    "finish": "FinishResult",
    "read_artifact": "ReadArtifactResult",
}

schema = json.loads(Path(sys.argv[1]).read_text())
Draft202012Validator.check_schema(schema)
valid = 0
for line in Path(sys.argv[2]).read_text().splitlines():
    exchange = json.loads(line)
    reply = json.loads(exchange["response"]["body"])
    Draft202012Validator(schema).validate(reply)
    if reply["ok"]:
        name = RESULTS[json.loads(exchange["request"]["body"])["op"]]
        Draft202012Validator({"$defs": schema["$defs"], "$ref": f"#/$defs/{name}"}).validate(reply["result"])
        valid += 1
print(valid)
