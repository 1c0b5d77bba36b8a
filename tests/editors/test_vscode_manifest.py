"""What can be checked of the extension without running it."""

import json
import re
from pathlib import Path

from review_lsp import __version__

EXTENSION = Path(__file__).parents[2] / "editors/vscode"
MANIFEST = (EXTENSION / "package.json").read_text("utf-8")
CONTRIBUTES = json.loads(MANIFEST)["contributes"]
SOURCE = "".join(file.read_text("utf-8") for file in sorted(EXTENSION.glob("src/**/*.ts")))
TRANSLATED = r'l10n\.t\(\s*"([^"]*)"'
CODE = re.sub(r"(?m)(^|\s)//.*|/\*\*.*\*/", "", SOURCE)


def load(name):
    return json.loads((EXTENSION / name).read_text("utf-8"))


def assert_chinese(english, chinese):
    assert english.keys() == chinese.keys()
    for key, text in english.items():
        assert re.search("[\u4e00-\u9fff]|zh-cn|^AI$", chinese[key]), key
        fields = r"\{\d\}|\(command:[\w.]+\)"
        assert sorted(re.findall(fields, text)) == sorted(re.findall(fields, chinese[key])), key


def test_every_message_has_its_chinese():
    messages = re.findall(TRANSLATED, CODE)
    assert len(messages) == CODE.count("l10n.t("), "a message must be a plain string"
    assert_chinese({message: message for message in messages}, load("l10n/bundle.l10n.zh-cn.json"))


def test_no_words_bypass_translation():
    strings = re.findall(r'"([^"\n]*)"', re.sub(TRANSLATED, "", CODE))
    assert [text for text in strings if re.match(r"[A-Z][a-z]+\b|[a-z]+ [a-z]+ [a-z]+", text)] == [
        "File"
    ]  # as in acceptFile


def test_the_manifest_is_translated():
    english = load("package.nls.json")
    assert set(re.findall(r'"%([\w.]+)%"', MANIFEST)) == english.keys()
    assert_chinese(english, load("package.nls.zh-cn.json"))
    shown = r'"(?:title|category|label|description|markdownDescription|contents)": "([^%].*)"'
    assert re.findall(shown, MANIFEST) == []


def test_a_repository_cannot_choose_what_runs():
    settings = CONTRIBUTES["configuration"]["properties"]
    in_workspace = {name for name, setting in settings.items() if setting.get("scope") != "machine"}
    assert in_workspace == {"reviewLsp.openIn", "reviewLsp.moveOn"}


def test_it_has_the_version_of_the_server():
    assert json.loads(MANIFEST)["version"] == __version__


def test_every_command_of_the_protocol_is_used():
    table = (EXTENSION.parents[1] / "docs/protocol.md").read_text("utf-8").split("## Commands")[1].split("\n## ")[0]
    verbs = set(re.findall(r"(?m)^\| `(\w+)`", table))
    used = set(re.findall(r'(?:run|execute|onWorktree|decide|reverse)\((?:session, )?"(\w+)"', CODE))
    used |= set(re.findall(r'"(\w+Shown)"', CODE))
    as_requests, in_a_terminal, by_lenses = {"next", "evidence"}, {"verify", "queueFailure"}, {"goTo"}
    assert verbs - used == as_requests | in_a_terminal | by_lenses
