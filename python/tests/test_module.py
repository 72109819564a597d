"""The installed module, against the installed command. e2e/release.test.js runs this outside the checkout."""

import json
import pickle
import socket
import subprocess
import sys
import threading
from pathlib import Path

import hostcheck
import msgpack
import numpy as np
import pytest
from openpi_client.websocket_client_policy import WebsocketClientPolicy

ANSWER = {"ok": True, "trajectories": [[[0.5 * i, 0.0] for i in range(1, 65)]], "reasoning": ["clear"]}
COMMAND = str(Path(sys.executable).with_name("hostcheck"))


def observation(image):
    return {
        "observation/image": image,
        "observation/wrist_image": np.random.default_rng(2).integers(0, 256, (224, 224, 3), np.uint8),
        "observation/state": np.linspace(-1, 1, 8),
        "prompt": "pick up the cube",
    }


PICTURE = np.random.default_rng(1).integers(0, 256, (224, 224, 3), np.uint8)


def test_a_path_bytes_and_a_dict_get_one_verdict(tmp_path):
    broken = {**ANSWER, "dt_s": 0.5}
    file = tmp_path / "-answer.msgpack"
    file.write_bytes(msgpack.packb(broken))
    for value in (file, str(file), file.read_bytes(), broken, [broken]):
        report = hostcheck.check(value)
        assert [id for id, check in report.checks.items() if check["status"] in ("fail", "warn")] == ["invoke.cadence"]
        assert not report.ok and not report
    assert hostcheck.check(ANSWER, strict=True).ok


def test_arrays_are_packed_as_the_stock_client_packs_them():
    assert hostcheck.check(observation(PICTURE), strict=True).ok
    report = hostcheck.check(observation(PICTURE.astype(np.float32)))
    assert not report.ok and "(client)" in report and "observation/image" in report
    assert ".tolist()" in hostcheck.check({**ANSWER, "trajectories": np.array(ANSWER["trajectories"])})


def test_a_report_prints_whole_in_a_failed_assert_and_in_jupyter():
    report = hostcheck.check({"ok": "yes\x1b[2J", "family": "", "horizon_s": -1, "camera_profile": "x"})
    with pytest.raises(AssertionError) as failure:
        assert report.ok, report
    assert len(report) > 500 and all(line in str(failure.value) for line in report.splitlines())
    assert "\x1b" not in report and "health.horizon" in report._repr_markdown_()
    assert pickle.loads(pickle.dumps(report)).data == report.data


def test_misuse_raises_with_the_cause():
    with pytest.raises(ValueError, match="no-such-option"):
        hostcheck.check(ANSWER, no_such_option=1)
    with pytest.raises(ValueError, match="missing.json"):
        hostcheck.check("missing.json")
    with pytest.raises(TypeError, match="not int"):
        hostcheck.check(7)
    with pytest.raises(ValueError, match="no contract"), hostcheck.watch(contract="none"):
        pass


def test_check_host_waits_for_a_server_and_keeps_its_token_out(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token, servers = "a-token-of-this-test-only", []
    monkeypatch.setenv("ITS_TOKEN", token)
    arguments = [COMMAND, "reference-host", f"--port={port}", "--token-env=ITS_TOKEN"]
    later = threading.Timer(1, lambda: servers.append(subprocess.Popen(arguments)))
    later.start()
    try:
        report = hostcheck.check_host(f"127.0.0.1:{port}", token=token, wait=60, frame_size="64x48")
        assert report.ok and report.data["summary"]["pass"] == 21, report
        assert token not in json.dumps(report.data)
        assert not hostcheck.check_host(f"127.0.0.1:{port}", token="another-token-altogether").ok
    finally:
        later.join()
        servers[0].kill()


@pytest.mark.parametrize(("image", "sound"), [(PICTURE, True), (PICTURE.astype(np.float32), False)])
def test_watch_judges_the_stock_client(image, sound):
    with hostcheck.watch(contract="openpi") as watched:
        with pytest.raises(RuntimeError, match="block ends"):
            _ = watched.report
        assert "actions" in WebsocketClientPolicy(watched.host, watched.port).infer(observation(image))
    assert watched.report.ok == sound, watched.report
