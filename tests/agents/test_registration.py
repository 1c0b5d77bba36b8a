import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review_lsp.agents.registration import VARIABLES, hooks_file, register, settings_file, unregister
from review_lsp.core.errors import ReviewError
from review_lsp.core.settings import jsonc

COMMAND = ["/opt/a b/python", "-m", "review_lsp"]
ENTRY = {"command": "/opt/a b/python", "args": ["-m", "review_lsp", "mcp"]}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)


def existing(agent, text):
    path = settings_file(agent)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "opencode"])
def test_a_second_time_changes_nothing(agent):
    moved = ["other", *COMMAND[1:]]
    assert [bool(register(agent, program)) for program in (COMMAND, COMMAND, moved)] == [True, False, True]
    assert "/opt/" not in hooks_file(agent).read_text()


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "opencode"])
def test_removing_leaves_the_persons_own_settings_and_hooks_as_they_were(agent):
    own = json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "mine"}]}]}}, indent=2)
    files = {settings_file(agent): 'model = "m" # mine\n' if agent == "codex" else '{\n  // mine\n  "a": 1\n}\n'}
    if agent != "opencode":
        files[hooks_file(agent)] = own
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    register(agent, COMMAND)
    assert "review_lsp" in hooks_file(agent).read_text()
    assert unregister(agent) and not unregister(agent)
    assert {path: path.read_text() for path in files} == files
    assert hooks_file(agent).exists() == (agent != "opencode")


@pytest.mark.parametrize(
    ("agent", "text"),
    [
        ("claude", '{"hooks": {"SessionEnd": []}}'),
        ("claude", '{\n  "hooks": {\n    "Stop": [ /* later */ ],\n    "SessionEnd": [\n    ]\n  }\n}\n'),
        ("claude", '{"hooks": {}, "mcpServers": { }}\n'),
        ("claude", "{}"),
        ("gemini", '{"mcpServers": {}, "hooks": {"AfterAgent": []}}'),
        ("gemini", "{\n}\n"),
        ("opencode", '{"mcp": {}}'),
        ("codex", 'model = "m"\n\n[mcp_servers]\n'),
        ("codex", "[mcp_servers]\n\n[tui]\nx = 1"),
        ("codex", '[mcp_servers.other]\ncommand = "x"\n\n[tui]\nx = 1\n'),
        ("codex", "mcp_servers = {}\n"),
    ],
)
def test_removing_keeps_what_was_empty_and_leaves_no_file_of_ours(tmp_path, agent, text):
    paths = {existing(agent, text)}
    if agent == "claude":
        hooks_file(agent).parent.mkdir()
        hooks_file(agent).write_text(text)
        paths.add(hooks_file(agent))
    register(agent, COMMAND)
    register(agent, ["moved", *COMMAND[1:]])
    unregister(agent)
    assert {path: path.read_text() for path in tmp_path.rglob("*") if path.is_file()} == dict.fromkeys(paths, text)


def test_removing_gives_back_the_bytes_of_a_file_saved_on_windows():
    own = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}}, indent=2)
    saved, path = own.replace("\n", "\r\n").encode("utf-8-sig"), hooks_file("claude")
    path.parent.mkdir(parents=True)
    path.write_bytes(saved)
    assert path in register("claude", COMMAND)
    unregister("claude")
    assert path.read_bytes() == saved


def test_comments_and_other_servers_stay():
    before = '// mine\r\n{"url": "http://x/*", /* } */ "mcpServers": {"other": {"command": "x"},},\r\n}'
    path = existing("gemini", "\ufeff" + before)
    register("gemini", COMMAND)
    head, tail = before.split('"other"')
    after = path.read_bytes().decode()
    assert head.partition("{")[2] in after and after.endswith('"other"' + tail) and '"review_lsp", "mcp"]' in after


@pytest.mark.parametrize(
    "servers",
    [
        '[mcp_servers.other]\ncommand = "x"\n',
        'mcp_servers = {other = {command = "x"}}\n',
        'mcp_servers.other.command = "x"\n',
    ],
)
def test_codex_keeps_its_settings(servers):
    path = existing("codex", f'model = "m" # mine\n{servers}[tui]\nx = 1\n')
    register("codex", COMMAND)
    assert "# mine" in path.read_text()
    assert tomllib.loads(path.read_text()) == {
        "model": "m",
        "mcp_servers": {"other": {"command": "x"}, "review-lsp": {**ENTRY, "env_vars": list(VARIABLES)}},
        "tui": {"x": 1},
    }


def test_a_link_its_mode_and_the_users_additions_stay(tmp_path):
    target = tmp_path / "dotfile"
    target.write_text('{"mcpServers": {"review-lsp": {"command": "old", "env": {"A": "b"}}}}')
    target.chmod(0o640)
    settings_file("claude").symlink_to(target)
    register("claude", COMMAND)
    assert json.loads(target.read_text()) == {"mcpServers": {"review-lsp": {**ENTRY, "env": {"A": "b"}}}}
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("agent", "text"),
    [("claude", '{"a": '), ("gemini", '{"mcpServers": []}'), ("codex", "a ="), ("codex", "mcp_servers = 1")],
)
def test_damaged_settings_are_left_alone(agent, text):
    path = existing(agent, text)
    with pytest.raises(ReviewError, match="left as it is"):
        register(agent, COMMAND)
    assert path.read_text() == text


words = st.text('ab/*",}\\', max_size=4)
values = st.recursive(
    words | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=6
)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(words, values), words, values, st.sampled_from([None, 2]))
def test_putting_a_value_changes_only_that(document, key, value, indent):
    text = json.dumps({"x": document, "y": document}, indent=indent)
    assert json.loads(jsonc.put(text, ["x", key], value)) == {"x": {**document, key: value}, "y": document}


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(words, values, min_size=2), st.data(), st.sampled_from([None, 2]))
def test_removing_a_value_removes_only_that(document, data, indent):
    key, items = data.draw(st.sampled_from(sorted(document))), list(document.values())
    place = list(document).index(key)
    text = json.dumps({"x": document, "y": items}, indent=indent)
    del document[key], items[place]
    assert json.loads(jsonc.remove(jsonc.remove(text, ["x", key]), ["y", place])) == {"x": document, "y": items}
