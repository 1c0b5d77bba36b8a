"""No value of a .env or key file is shown, whatever it looks like. In these examples, «» marks what is hidden."""

import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review_lsp.core.secrets import is_secret_file, mask, masked_lines, masked_part, values_of
from review_lsp.core.text import BOM

MASKS = re.compile(r"\*{8}\[[0-9a-f]{8}\]")

EXAMPLES = [
    (".env", "A=«1»\nexport B = «two words # note»\nEMPTY=\n\nc.d: «x»"),
    (".env", 'A=«"first»\n«inner=second»\n«# third"»\nB=«x»'),
    (".env", "A=«'first»\n«INNER_NAME=never closed»"),
    (".env", 'A=«"a \\" b»\n«C=d"»\nB=«it\'s»\nC=«x\\»\n«D=y»'),
    (".env", "# «the password is swordfish»\n# OLD_KEY=«x»\n«stray»"),
    (".env", "KEY=«-----BEGIN»\n«QUJDREVG»\n«QUJDRA==»\n«c2VjcmV0cyE=»\nNEXT=«1»"),
    (".envrc", "use flake\nexport A=«pre'fix»\n«b=c'»\nL=«(»\n  «x=y»\n«)»\n«cat <<END»\n«k=v»\n«END»\nZ=«1»"),
    (".npmrc", "//registry.invalid/:_authToken=«abc»\n@shop:registry=«https://registry.invalid»"),
    (".pypirc", "[pypi]\nusername = «me»\npassword: «a»\n  «b=c»\n[other]"),
    (".aws/credentials", "[default]\naws_access_key_id=«a»"),
    (".netrc", 'machine «h» login «password» password «"a login b"»\n«default»'),
    (".pgpass", "«db:5432:shop:app:pw»"),
    ("id_rsa", "-----BEGIN ANY KEY-----\n«short»\n-----END ANY KEY-----"),
    ("credentials.json", '{"user": «"me"», "pins": [«1234», «"a\\":b"»],\n "more": {"x": «null»}}'),
    ("secrets.yaml", "db:\n  password: «|»\n    «inner: x»\n  hosts:\n    - name: «a»\n      pin: «1»\n    «- b»"),
]


@pytest.mark.parametrize(("path", "marked"), EXAMPLES)
@pytest.mark.parametrize(("start", "line_end"), [(b"", "\n"), (BOM, "\r\n")])
def test_names_are_shown_and_values_are_not(path, marked, start, line_end):
    data = start + re.sub("[«»]", "", marked + "\n").replace("\n", line_end).encode()
    shown = MASKS.sub("«»", "\n".join(masked_lines(data, [path])))
    assert shown == re.sub("«.*?»", "«»", marked)


@pytest.mark.parametrize(
    "path",
    [
        ".env",
        ".ENV",
        "a/.env.local",
        ".env.production.local",
        ".env-prod",
        "prod.env",
        "app.env.bak",
        ".env~",
        ".envs/.production/.django",
        ".envrc",
        ".npmrc",
        ".pypirc",
        "_netrc",
        ".git-credentials",
        "tls/Server.PEM",
        "a.key",
        ".ssh/id_ed25519",
        "service-account.json",
        ".dev.vars",
    ],
)
def test_secret_files_are_known_by_name(path):
    assert is_secret_file(path)


@pytest.mark.parametrize(
    "path",
    [
        ".env.example",
        ".env.sample",
        "sample.env",
        "env.py",
        ".env/lib/site.py",
        "vite.env.d.ts",
        "id_rsa.pub",
        "credentials.py",
        "keys.json",
        "environment.yml",
        "docs/secrets.md",
    ],
)
def test_templates_and_code_are_not_secret_files(path):
    assert not is_secret_file(path)


def test_a_line_inside_a_value_is_hidden_with_or_without_its_file():
    whole = b'A="first\ninner=second\n"\nB=1\n'
    assert masked_part(b"B=1\n", [".env"], whole)[0].startswith("B=*")
    for known in (whole, b""):
        assert MASKS.fullmatch(masked_part(b"inner=second\n", [".env"], known)[0])


def test_a_sentence_about_the_file_does_not_quote_it():
    said = mask("Why is swordfish in DEBUG=1?", values_of([".env"], b'DEBUG=1\nWORD="swordfish" # old\n'))
    assert MASKS.sub("…", said) == "Why is … in DEBUG=1?"


VALUES = st.text(string.ascii_lowercase + string.punctuation + " \n", max_size=30)


@settings(derandomize=True, deadline=None)
@given(st.lists(VALUES, min_size=1, max_size=4))
def test_only_the_names_are_left_of_any_quoted_values(values):
    escaped = [re.sub(r'(["\\])', r"\\\1", value) for value in values]
    data = "".join(f'NAME_{number}="x{value}"\n' for number, value in enumerate(escaped)).encode()
    lines = masked_lines(data, [".env"])
    assert len(lines) == data.count(b"\n")
    assert MASKS.sub("", " ".join(lines)).split() == [f"NAME_{number}=" for number in range(len(values))]
