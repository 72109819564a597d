"""What the hosts of every framework share. The tests put mistakes into the hosts, by editing their text."""

import numpy as np

BEARER = "Bearer the-token-of-the-tests"
OPENING = {"camera_ids", "seed"}
REQUIRED = {"cameras", "ego_history_xyz", "ego_history_rot", "ego_history_t_s", "t_s", "seed", "params"}
MODEL = {"family": "toy", "revision": "1", "checkpointDigest": "none", "quant": "none"}
SESSION = {"ok": True, "sessionId": "s1", "model": MODEL, "gpu": {"name": "cpu"}}


def declare(offsets=(-0.3, -0.2, -0.1, 0)):
    capabilities = {"observation": {"frameHistoryOffsetsS": list(offsets)}}
    return {"ok": True, "family": "toy", "camera_profile": "alpamayo-4cam", "capabilities": capabilities}


def predict():
    return np.array([[[0.5 * step, 0, 0] for step in range(1, 65)]], dtype=np.float32)


def plan_answer():
    return {"ok": True, "trajectories": predict().tolist(), "dt_s": 0.1, "reasoning": ["Straight on."]}


def refusal(code):
    return {"ok": False, "error": {"code": code, "message": code}}
