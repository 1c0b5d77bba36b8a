"""When one of these fails, run `python -m tests.language.catalogue`."""

import re
from typing import get_args

import pytest

from review_lsp.core.language import ENGLISH, LANGUAGES
from review_lsp.core.remarks.findings import Severity, Source
from tests.language import catalogue
from tests.language.catalogue import CATALOGUES, Use, fields, read, texts, untranslated, wanted

each_catalogue = pytest.mark.parametrize("po", CATALOGUES, ids=lambda po: po.parts[-3])


@pytest.fixture(scope="module")
def uses():
    return list(catalogue.uses())


def test_each_language_has_a_catalogue():
    assert {po.parts[-3] for po in CATALOGUES} == set(LANGUAGES.values()) - {ENGLISH}


@each_catalogue
def test_every_message_is_translated_and_none_is_stale(po, uses):
    assert {entry.id for entry in read(po) if entry.id} == set(wanted(uses).values())
    assert untranslated(read(po)) == []


@each_catalogue
def test_a_translation_keeps_its_fields_and_what_is_typed(po):
    def kept(text):
        return fields(text), set(re.findall(r"`[^`]+`|(?<![\w-])--[a-z][a-z-]*", text))

    pairs = [(texts(entry.id)[-1], said) for entry in read(po) if entry.id for said in texts(entry.string) if said]
    assert [(english, said) for english, said in pairs if kept(english) != kept(said)] == []


@each_catalogue
def test_the_compiled_file_is_up_to_date(po):
    assert po.with_suffix(".mo").read_bytes() == catalogue.compiled(read(po))


def test_no_message_is_put_together_before_it_is_looked_up(uses):
    assert [use.file for use in uses if use.assembled] == []


def test_values_that_are_shown_as_words_are_messages(uses):
    assert {*get_args(Severity), *get_args(Source)} - wanted(uses).keys() == set()


@pytest.mark.parametrize(
    ("reader", "source", "forms", "assembled"),
    [
        (catalogue.in_python, '_("One " "{n}").format(n=1)', ("One {n}",), False),
        (catalogue.in_python, 'ngettext("a", "as", n)', ("a", "as"), False),
        (catalogue.in_python, "_(view.state)", (), False),
        (catalogue.in_python, '_(f"One {n}")', (), True),
        (catalogue.in_python, 'ngettext("a", f"{n} as", n)', (), True),
        (catalogue.in_python, '_("One {n}".format(n=1))', (), True),
        (catalogue.in_python, '_("One " + n)', (), True),
        (catalogue.in_python, '_("On" if on else "Off")', (), True),
        (catalogue.in_template, "<a title=\"{{ _('One') }}\">", ("One",), False),
        (catalogue.in_template, '{{ _("One " ~ n) }}', (), True),
        (catalogue.in_lua, 'say(tr(\n  "One\\n{n}", { n = 1 }))', ("One\n{n}",), False),
        (catalogue.in_lua, 'tr("One " .. n)', (), True),
    ],
)
def test_messages_are_found_in_each_kind_of_source(reader, source, forms, assembled):
    assert list(reader("file", source)) == [Use("file", forms, assembled)]
