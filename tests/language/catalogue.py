"""Brings the catalogues up to date with the source: `python -m tests.language.catalogue`."""

import ast
import io
import re
import sys
from pathlib import Path
from string import Formatter
from typing import NamedTuple

from babel.messages import Catalog, mofile, pofile
from jinja2 import Environment, nodes

ROOT = Path(__file__).parents[2]
CATALOGUES = sorted(ROOT.glob("review_lsp/locale/*/LC_MESSAGES/review_lsp.po"))
MARKS = {"_": 1, "N_": 1, "ngettext": 2}  # and how many of their arguments are messages
LUA_CALL = re.compile(r"""(?<!function M\.)\btr\(\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')?\s*([,)])?""")


class Use(NamedTuple):
    file: str
    forms: tuple[str, ...]  # one, or a singular and a plural; none if the message is looked up from a value
    assembled: bool = False  # put together before it is looked up, so that no catalogue can hold it


def in_python(file, text):
    for call in ast.walk(ast.parse(text)):
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.func.id in MARKS:
            given = call.args[: MARKS[call.func.id]]
            if all(isinstance(each, ast.Constant) for each in given):
                yield Use(file, tuple(each.value for each in given))
            else:
                yield Use(file, (), any(_is_assembled(each) for each in given))


def _is_assembled(node):
    literal_method = isinstance(node, ast.Call) and isinstance(getattr(node.func, "value", None), ast.Constant)
    choice = isinstance(node, ast.IfExp) and ast.Constant in (type(node.body), type(node.orelse))
    return literal_method or choice or isinstance(node, ast.JoinedStr | ast.BinOp)


def in_template(file, text):
    for call in Environment().parse(text).find_all(nodes.Call):
        if isinstance(call.node, nodes.Name) and call.node.name in MARKS:
            given = call.args[: MARKS[call.node.name]]
            if all(isinstance(each, nodes.Const) for each in given):
                yield Use(file, tuple(each.value for each in given))
            else:
                built = nodes.Concat | nodes.BinExpr | nodes.Call | nodes.Filter | nodes.CondExpr
                yield Use(file, (), any(isinstance(each, built) for each in given))


def in_lua(file, text):
    for literal, closed in LUA_CALL.findall(text):
        yield Use(file, (ast.literal_eval(literal),)) if literal and closed else Use(file, (), bool(literal))


def uses():
    readers = {
        "review_lsp/**/*.py": in_python,
        "review_lsp/web/**/*.html": in_template,
        "editors/nvim/**/*.lua": in_lua,
    }
    for glob, read in readers.items():
        for file in sorted(ROOT.glob(glob)):
            yield from read(file.relative_to(ROOT).as_posix(), file.read_text(encoding="utf-8"))


def wanted(found):
    """Each message's id, by its singular. Where a text is used both ways, the plural entry answers both."""
    forms = sorted({use.forms for use in found if use.forms}, key=lambda each: (each[0].lower(), each))
    return {each[0]: each if len(each) > 1 else each[0] for each in forms}


def read(po):
    with po.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def texts(value):
    return (value,) if isinstance(value, str) else tuple(value)


def untranslated(catalogue):
    return [entry.id for entry in catalogue if entry.id and (entry.fuzzy or not all(texts(entry.string)))]


def fields(text):
    return {(name, spec) for _text, name, spec, _conversion in Formatter().parse(text) if name is not None}


def merged(old, ids):
    """Sorted, and without places or dates, so that the file changes only when a message does."""
    new = Catalog(old.locale, header_comment=old.header_comment, fuzzy=False)
    new.mime_headers = old.mime_headers
    for singular, key in ids.items():
        known = old.get(singular)
        said = texts(known.string) if known else ("",)
        new.add(key, said[0] if key == singular else (said * new.num_plurals)[: new.num_plurals])
        new[singular].flags = {"fuzzy"} if known and known.fuzzy else set()
    return new


def compiled(catalogue):
    mofile.write_mo(output := io.BytesIO(), catalogue)
    return output.getvalue()


def main():
    ids, left = wanted(uses()), 0
    for po in CATALOGUES:
        pofile.write_po(output := io.BytesIO(), merged(read(po), ids), width=0, no_location=True)
        po.write_bytes(output.getvalue().rstrip() + b"\n")
        po.with_suffix(".mo").write_bytes(compiled(catalogue := read(po)))
        missing = untranslated(catalogue)
        print(*(repr(key) for key in missing), sep="\n", end="\n" if missing else "")
        print(f"{po.relative_to(ROOT)}: {len(ids)} messages, {len(missing)} untranslated")
        left += len(missing)
    return bool(left)


if __name__ == "__main__":
    sys.exit(main())
