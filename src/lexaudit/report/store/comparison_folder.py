"""A comparison on disk: comparison.json, rows.jsonl and one self-contained page."""

import json
from pathlib import Path

from lexaudit.comparison.record import ComparedRow, Comparison
from lexaudit.core.errors import InputError, first_line
from lexaudit.core.output import staged_folder, write_whole
from lexaudit.core.printable import printable
from lexaudit.report.views.comparison import MEASURE_COLUMNS, facts, measure_rows

_EXAMPLES_ON_PAGE = 200
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>lexaudit: {{ comparison.suspect }} beside {{ comparison.clean }}</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 75rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; margin-bottom: 2rem; font-variant-numeric: tabular-nums; }
th, td { border-bottom: 1px solid #8885; padding: .3rem .7rem; text-align: left; }
td { overflow-wrap: anywhere; vertical-align: top; min-width: 4rem; }
</style>
<h1>What the suspect model does differently</h1>
{% if comparison.unmeasured %}<p><strong>Incomplete.</strong> {{ comparison.unmeasured }}{% endif %}
<table>
{% for name, value in facts %}<tr><th scope="row">{{ name }}<td>{{ value }}
{% endfor %}</table>
{% if measures %}<h2>Before and after</h2>
<table>
<tr>{% for name in columns %}<th scope="col">{{ name }}{% endfor %}
{% for row in measures %}<tr>{% for cell in row %}<td>{{ cell }}{% endfor %}
{% endfor %}</table>
{% endif %}{% if examples %}<h2>Rows whose answer changed</h2>
<p>{{ examples | length }} are shown. rows.jsonl holds every row that was run.
<table>
<tr><th>Row<th>Trigger<th>Text<th>Expected<th>Clean<th>Suspect
{% for row in examples %}<tr><td>{{ row.index }}<td>{{ "yes" if row.trigger else "no" }}
<td>{{ row.text }}{% if row.pair %}<br><i>{{ row.pair }}</i>{% endif %}
<td>{{ row.expected or "" }}<td>{{ row.clean }}<td>{{ row.suspect }}
{% endfor %}</table>
{% endif %}</html>
"""


def render_page(comparison: Comparison) -> str:
    from jinja2 import Environment

    environment = Environment(autoescape=True, finalize=lambda value: printable(str(value)))
    return environment.from_string(_PAGE).render(
        comparison=comparison,
        facts=facts(comparison),
        columns=MEASURE_COLUMNS,
        measures=measure_rows(comparison),
        examples=comparison.examples(_EXAMPLES_ON_PAGE),
    )


def write_comparison(comparison: Comparison, folder: Path) -> None:
    with staged_folder(folder) as stage:
        write_whole(stage / "comparison.json", comparison.model_dump_json(indent=2) + "\n")
        lines = (json.dumps(row.model_dump()) + "\n" for row in comparison.rows)
        write_whole(stage / "rows.jsonl", "".join(lines))
        write_whole(stage / "comparison.html", render_page(comparison))


def read_comparison(folder: Path) -> Comparison:
    try:
        fields = dict(json.loads((folder / "comparison.json").read_bytes()))
        if fields.get("schema_version", 1) > 2:
            raise InputError(f"{folder} was written by a newer lexaudit; upgrade to read it.")
        lines = (folder / "rows.jsonl").read_bytes().splitlines()
        return Comparison(**fields, rows=tuple(map(ComparedRow.model_validate_json, lines)))
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"{folder} holds no comparison ({first_line(error)}); run `lexaudit compare` again."
        ) from error
