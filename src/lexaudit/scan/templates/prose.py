"""Sentences in a template that no rendering showed, and whose condition is therefore unknown."""

from collections.abc import Collection, Iterator

from jinja2 import nodes

from lexaudit.scan.templates.effects import is_prose, words_of

# A few words of a sentence may be a placeholder, or be glued to what is printed beside it.
_MOST_LOST = 0.25
_LOOKING = {"split", "rsplit", "partition", "rpartition", "startswith", "endswith", "replace"}
_LOOKING |= {"find", "rfind", "index", "count", "removeprefix", "removesuffix"}


def unshown_prose(tree: nodes.Template, shown: Collection[str]) -> str | None:
    """The first such sentence, given the text of every rendering."""
    seen = set(words_of(" ".join(shown)))
    read = {name.name for name in tree.find_all(nodes.Name) if name.ctx == "load"}
    for text in _printable(tree, read):
        words = words_of(text)
        if is_prose(text) and sum(word not in seen for word in words) > _MOST_LOST * len(words):
            return text.strip()
    return None


def _printable(node: nodes.Node, read: set[str]) -> Iterator[str]:
    """The texts that could be printed: not one that is looked for, refused with, or never read."""
    looked_for: list[nodes.Node] = []
    match node:
        case nodes.TemplateData(data=text) | nodes.Const(value=str(text)):
            yield text
        case (
            nodes.Compare()
            | nodes.Test()
            | nodes.Call(node=nodes.Name(name="raise_exception" | "strftime_now"))
        ):
            return
        case nodes.Call(node=nodes.Getattr(attr=name)) | nodes.Filter(name=name) if (
            name in _LOOKING
        ):
            looked_for = [*node.args[:1]]
        case (
            nodes.Assign(target=nodes.Name(name=name))
            | nodes.AssignBlock(target=nodes.Name(name=name))
        ) if name not in read:
            return
        case nodes.Getitem():
            looked_for = [node.arg]
    for child in node.iter_child_nodes():
        if not any(child is one for one in looked_for):
            yield from _printable(child, read)
