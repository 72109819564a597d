"""Puts the two programs into the wheel, and tags it for their platform."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The programs are linked statically, so one Linux wheel serves glibc and musl.
TAGS = {
    "linux/amd64": "manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class Programs(BuildHookInterface):
    """Takes the programs that `make dist` has built, or else builds them for this machine."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        folder = os.environ.get("HOSTCHECK_PROGRAMS") or self.scratch.name
        platform = os.environ.get("HOSTCHECK_PLATFORM") or self.compile(folder)
        for file in Path(folder).iterdir():
            if file.suffix == ".txt":
                build_data["extra_metadata"][str(file)] = file.name
            else:
                build_data["shared_scripts"][str(file)] = file.name
        build_data["pure_python"] = False
        if platform in TAGS:
            build_data["tag"] = "py3-none-" + TAGS[platform]
        else:
            build_data["infer_tag"] = True

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()

    def compile(self, folder: str) -> str:
        """Builds the site and the programs, and gives their platform."""
        if not (shutil.which("go") and shutil.which("make")):
            raise RuntimeError("building hostcheck from source needs Go and make: install them, or install a wheel")
        environment = {**os.environ, "CGO_ENABLED": "0"}
        subprocess.run(["make", "install", f"BINDIR={folder}"], cwd=self.root, env=environment, check=True)
        return "/".join(subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split())
