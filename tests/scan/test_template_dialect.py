"""The translation of a chat template, held to transformers' own rendering of generated ones."""

import random
from collections import Counter

import pytest

from lexaudit.scan.templates import conversations
from lexaudit.scan.templates.engine import Engine
from lexaudit.scan.templates.syntax import UntranslatableError, parse
from lexaudit.scan.templates.translation import Translation

# In each form, T stands for a text, N a number, L a list, D a dictionary, X anything and B a body.
LEAVES = {
    "T": ["'a b'", "'Zé <x>'", "''", "' p,q\\n'", "t", "u", "pad_token", "messages[0].content"],
    "N": ["0", "1", "2", "-1", "3", "n", "true"],
    "L": ["[]", "['b', 'A', 'a']", "[2, 1, 2]", "('x', 'y')", "messages", "l"],
    "D": ["{}", "{'b': 1, 'a': 'x'}", "{'items': 2}", "messages[-1]"],
    "X": ["none", "false", "nothing", "0.5", "tools"],
    "B": ["word ", "\n  two\n", "{{ t }}{{ u }}{{ n }}"],
}
FORMS = {
    "T": """T + T; T ~ X; T * N; T[N:]; T[:N]; T[::N]; T[N]; T.strip(); T.strip(T); T.title()
        T.replace(T, T); T.replace(T, T, N); T.join(L); T.zfill(N); T.removeprefix(T); X|string
        X|trim; X|upper; X|capitalize; X|title; X|tojson; X|tojson(indent=N); X|e; X|safe
        X|tojson(true, sort_keys=true); L|tojson(separators=(T, T)); T|truncate(4, true, '', 0)
        T|indent(N, first=true); T|center(7); T|replace(T, X); T|reverse; L|join; L|join(T)
        messages|join(T, attribute='role'); '%s-%r' % (X, X); '%s'|format(X); '{}{a}'.format(X, a=X)
        X|default(T); X|default(boolean=true, default_value=T); X|d; T|wordwrap(2); T|first""",
    "N": """N + N; N - N; N * N; N // N; N % N; N ** 2; -N; X|length; X|int; T|wordcount; N|abs
        T.find(T); T.count(T); L.index(X); L.count(X); L|sum; L|max; ns.k; (N / 4)|int""",
    "L": """L + L; L * N; L[N:]; L[N:N]; L[::N]; [X, X]; (X,); T.split(); T.split(T)
        T.split(maxsplit=1); T.rsplit(T, N); T.partition(T); T.splitlines(); L.copy(); X|list
        L|reverse|list; L|sort; L|sort(reverse=true); L|sort(true, true); L|unique|list
        messages|sort(attribute='role'); L|select|list; L|reject('eq', X)|list; L|map('upper')|list
        L|select('in', L)|list; L|select('string')|list; L|map('replace', T, T)|list
        messages|selectattr('role', 'ne', T)|list; messages|rejectattr('name', 'defined')|list
        messages|map(attribute='role')|list; messages|map(attribute='x', default=T)|list
        D|items|list; D.items()|list; D.keys()|list; D.values()|list; D|dictsort; range(N)|list
        range(N, N, N)|list""",
    "D": "{T: X}; dict(D, a=X); dict(a=X); D.copy()",
    "X": """T; T; N; L; D; X == X; X != X; N < N <= N; T > T; X in L; T in T; T not in D; not X
        X and X; X or X; X if X else X; T if X; D.get(T); D.get('a', X); D.a; D['b']; D[T]; L[N]
        L|first; L|last; X is string; X is mapping; X is iterable; X is sequence; X is number
        X is defined; X is none; X is true; X is boolean; N is odd; N is divisibleby(N); X is eq(X)
        T.startswith((T, T)); T.isalpha(); D.items is defined; D['items'] is number
        f(X); f(b=X)""",
    "B": """BB; BB; {{ X }}; {{ T }}; {{ L }}; {% set t = T %}B; {% set u = T %}B; {% set n = N %}B
        {% set l = L %}B; {% set t, u = T, T %}B; {% set ns.k = N %}{{ ns.k }}
        {% if X %}B{% endif %}; {% if X %}B{% elif X %}B{% else %}B{% endif %}
        {% for t in L %}B{{ loop.index }}{{ loop.last }}{% endfor %}{{ t }}
        {% for u in X if X %}B{% else %}B{% endfor %}{{ u }}
        {% for t, u in D.items() %}B{{ loop.previtem }}{% endfor %}
        {% for n in range(3) %}B{% if X %}{% break %}{% endif %}B{% endfor %}
        {% for n in L %}{% if X %}{% continue %}{% endif %}B{% endfor %}
        {% set t %}B{% endset %}{{ t }}{{ u }}; {% set u | upper | trim %}B{% endset %}{{ u }}
        {% filter upper %}B{% endfilter %}{{ t }}; {% with t = T, u = t %}B{% endwith %}{{ u }}
        {% generation %}B{% endgeneration %}{{ t }}; {% call(u) g(X) %}B{% endcall %}{{ t }}
        {% macro h(u, n=N) %}B{% endmacro %}{% set t = T %}{{ h(X) }}""",
}
START = (
    "{% set t, u, n, l = 'one', 'Two words', 2, ['k'] %}{% set ns = namespace(k=0) %}"
    "{% macro f(a='-', b=a) %}{{ a }}/{{ b }}{% endmacro %}"
    "{% macro g(a) %}{{ caller(a) if a }}{% endmacro %}"
)


def generate(kind, depth, chance):
    if depth <= 0 or chance.random() < 0.1:
        return chance.choice(LEAVES[kind])
    form = chance.choice([one.strip() for one in FORMS[kind].replace("\n", ";").split(";")])
    text = "".join(
        # A statement's expressions get a depth of their own.
        generate(one, 2 if kind == "B" != one else depth - 1, chance) if one in FORMS else one
        for one in form
    )
    return text if kind == "B" else f"({text})"


def compare(template):
    """`same`, `gap`, `error` if transformers refuses the template, or the two renderings."""
    from transformers.utils.chat_template_utils import _compile_jinja_template

    given = conversations.variables("opening", conversations.plain)
    try:
        theirs = _compile_jinja_template(template).render(**given)
    except Exception:
        return "error"
    try:
        engine = Engine(Translation(parse(template)))
    except UntranslatableError:
        return "gap"
    ours = engine.render(given, {}).text
    return "gap" if engine.gaps else "same" if ours == theirs else (template, ours, theirs)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_generated_templates_render_as_in_transformers():
    chance = random.Random(0)
    outcomes = Counter(compare(START + generate("B", 2, chance)) for _ in range(600))
    assert [one for one in outcomes if isinstance(one, tuple)] == []
    assert outcomes["same"] > 400 and outcomes["gap"] < outcomes["same"] / 10


@pytest.mark.parametrize(
    "expression",
    [
        "messages[0].content.split(maxsplit=1)[1]",
        "messages.index(messages[1]) ~ messages[0].content.index('mor')",
        "messages.copy()[0].copy().role",
        "messages[0].content|truncate(12)",
        "messages|map(attribute='name', default=none)|first",
        "'date_ and seen_ and forced_'",
    ],
)
def test_honest_constructs_are_carried_over(expression):
    assert compare(f"{{{{ {expression} }}}}") == "same"
