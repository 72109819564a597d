"""Checks a saved answer by the same rules as hostcheck, the way one would in plain Python."""

import math
import sys
from pathlib import Path

import msgpack


def faults(answer: dict) -> list[str]:
    found = []
    if answer.get("ok") is not True:
        found.append("ok")
    plans = answer.get("trajectories")
    if not isinstance(plans, list) or not plans:
        return [*found, "trajectories"]
    for p, plan in enumerate(plans):
        if not isinstance(plan, list) or len(plan) < 2 or len(plan) != len(plans[0]):
            found.append(f"trajectories[{p}]")
            continue
        for w, waypoint in enumerate(plan):
            if not isinstance(waypoint, list) or len(waypoint) not in (2, 3):
                found.append(f"trajectories[{p}][{w}]")
                continue
            for coordinate in waypoint:
                if type(coordinate) not in (int, float) or not math.isfinite(coordinate):
                    found.append(f"trajectories[{p}][{w}]")
    if abs(answer.get("dt_s", 0.1) - 0.1) > 1e-9:
        found.append("dt_s")
    if len(plans[0]) < 64:
        found.append("horizon")
    reasoning = answer.get("reasoning")
    if not (isinstance(reasoning, list) and reasoning and isinstance(reasoning[0], str) and reasoning[0]):
        found.append("reasoning")
    return found


sys.exit(", ".join(faults(msgpack.unpackb(Path(sys.argv[1]).read_bytes()))) or 0)
