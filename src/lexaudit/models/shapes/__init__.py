"""The kinds of endpoint, each a module with `request(rows, names)` and, unless the response is the
list of answers itself, `answers(response, count)`. A row is one text or two; `names` may be empty.
"""

# Each module's name, which `--api` takes, and how its URLs end. The first match wins.
SHAPES = {
    "kserve": r"/v2/models/.+/infer",
    "mlflow": "/invocations",
    "moderation": "/moderations",
    "tei": "/predict",
    "huggingface": "",
}
