"""Checks a model server, or its client, against an evaluator's wire contract.

Each function runs the hostcheck command, which has all the rules. An option
is one of its flags with underscores: deadline_ms=30000, strict=True, for_="10m".
"""

from hostcheck._api import Watch, check, check_host, watch
from hostcheck._inputs import Input
from hostcheck._report import Report

__all__ = ["Input", "Report", "Watch", "check", "check_host", "watch"]
