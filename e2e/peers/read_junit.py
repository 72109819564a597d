"""Print what junitparser reads in a JUnit file, as JSON."""

import json
import sys

from junitparser import JUnitXml

if __name__ == "__main__":
    (suite,) = JUnitXml.fromfile(sys.argv[1])
    stated = [suite.tests, suite.failures, suite.errors, suite.skipped]
    suite.update_statistics()
    counted = [suite.tests, suite.failures, suite.errors, suite.skipped]
    cases = {case.name: [[type(result).__name__, result.message] for result in case.result] for case in suite}
    json.dump({"stated": stated, "counted": counted, "cases": cases}, sys.stdout)
