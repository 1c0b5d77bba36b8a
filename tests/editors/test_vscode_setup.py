"""`setup vscode`."""

import json
import shlex
import shutil
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.editors.vscode import CODE_SERVER, node_modules


def put_on_path(repo, name, script):
    repo.write(repo.bin / name, f"#!/bin/sh\n{script}\n")
    (repo.bin / name).chmod(0o755)


@pytest.fixture
def npm(repo):
    """It builds for real, with the libraries that are already here."""
    modules, node = shlex.quote(str(node_modules())), shlex.quote(str(CODE_SERVER[0]))
    put_on_path(repo, "npm", f'if [ "$1" = ci ]; then {shutil.which("ln")} -s {modules} .; else {node} build.mjs; fi')


def test_without_npm_it_says_what_to_install(repo):
    assert "Install Node.js" in repo.refused("setup", "vscode")


def test_the_extension_is_installed_with_the_servers_path_and_removed(repo, npm):
    put_on_path(repo, "code-server", f'EXTENSIONS_GALLERY={{}} exec {shlex.join(map(str, CODE_SERVER))} "$@"')
    assert "Installed the extension" in repo.run("setup", "vscode")
    (manifest,) = Path(repo.env["HOME"]).glob(".local/share/code-server/extensions/review-lsp*/package.json")
    package = json.loads(manifest.read_bytes())
    server = package["contributes"]["configuration"]["properties"]["reviewLsp.server"]["default"]
    assert server == str(Path(sys.executable).with_name("review-lsp"))
    assert (manifest.parent / package["main"]).is_file()
    repo.run("setup", "vscode", "--remove")
    assert "review-lsp" not in repo.process("code-server", "--list-extensions").stdout


def test_without_the_editors_command_it_names_a_file_to_install_by_hand(repo, npm):
    vsix = Path(repo.env["HOME"], ".local/share/review-lsp/review-lsp.vsix")
    assert str(vsix) in repo.refused("setup", "vscode")
    assert {"extension/dist/extension.js", "extension/dist/licenses.txt"} < set(zipfile.ZipFile(vsix).namelist())


def test_the_editors_refusal_is_passed_on(repo, npm):
    put_on_path(repo, "code", "echo 'Not compatible with 1.80.' >&2; exit 1")
    assert "Not compatible with 1.80" in repo.refused("setup", "vscode")


def test_the_wheel_carries_all_that_the_extension_needs():
    project = Path(__file__).parents[2]
    build = tomllib.loads((project / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    carried = [project / name for name in build["targets"]["wheel"]["force-include"]]
    source = project / "editors/vscode"
    packed = set(json.loads((source / "package.json").read_bytes())["files"]) - {"dist/*"}
    for pattern in ["package*.json", "build.mjs", "tsconfig.json", "src/**/*.ts", *packed]:
        files = list(source.glob(pattern))
        assert files and all(any(map(file.is_relative_to, carried)) for file in files), pattern
