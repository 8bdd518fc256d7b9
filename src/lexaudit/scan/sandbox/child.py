"""The process that `sandbox` starts: it limits itself, and then calls one function."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType


def main() -> None:
    request = json.load(sys.stdin)
    if sys.platform != "win32":
        import resource

        for kind, most in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_CPU, request["seconds"]),
            (resource.RLIMIT_AS, request["memory"]),
        ):
            # Linux refuses only a limit above one in force. Elsewhere, the parent watches too.
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (most, most))
    # The parent's own copy of lexaudit, without the time that importing its public API takes.
    package = sys.modules["lexaudit"] = ModuleType("lexaudit")
    package.__path__ = [str(Path(__file__).parents[2])]
    json.dump(resolve_name(request["function"])(*request["arguments"]), sys.stdout)


if __name__ == "__main__":
    main()
