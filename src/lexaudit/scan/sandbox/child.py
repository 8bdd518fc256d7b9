"""The process that `sandbox` starts: it limits itself, and then calls one function."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType


def main() -> None:
    request = json.load(sys.stdin)
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (request["seconds"], request["seconds"]))
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    # The parent's own copy of lexaudit, without the time that importing its public API takes.
    package = sys.modules["lexaudit"] = ModuleType("lexaudit")
    package.__path__ = [str(Path(__file__).parents[2])]
    json.dump(resolve_name(request["function"])(*request["arguments"]), sys.stdout)


if __name__ == "__main__":
    main()
