"""Building and installing the VS Code extension, whose source this package carries."""

import json
import os
import shutil
import subprocess
import sysconfig
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _
from review_lsp.system.folders import data_folder
from review_lsp.system.programs import find_program, find_vscode, trusted_path

_EXTENSION = "review-lsp.review-lsp"
# VS Code reads only package.json. These two files make the archive a .vsix for its other readers.
_VSIX_MANIFEST = """<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata><Identity Language="en-US" Id="{name}" Version="{version}" Publisher="{publisher}"/></Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Assets><Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json"/></Assets>
</PackageManifest>
"""
_CONTENT_TYPES = """<?xml version="1.0" encoding="utf-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension=".json" ContentType="application/json"/>
  <Default Extension=".vsixmanifest" ContentType="text/xml"/>
</Types>
"""


def install_extension() -> str:
    """Returns the editor that took it."""
    vsix = Path(data_folder(), "review-lsp.vsix")
    with TemporaryDirectory() as scratch:
        pack(_build(Path(scratch, "vscode")), vsix, _server_program())
    if not (editor := find_vscode()):
        raise ReviewError(
            _("VS Code's `code` command was not found, so the extension is not installed yet."),
            hint=_("In your editor, run “Extensions: Install from VSIX” and choose {path}.").format(path=vsix),
        )
    _run(editor, "--install-extension", str(vsix), "--force")
    return editor


def remove_extension() -> str:
    """Returns the editor that had it."""
    if not (editor := find_vscode()):
        raise ReviewError(
            _("VS Code's `code` command was not found."), hint=_("Uninstall review-lsp in the Extensions view.")
        )
    _run(editor, "--uninstall-extension", _EXTENSION)
    Path(data_folder(), "review-lsp.vsix").unlink(missing_ok=True)
    return editor


def _build(folder: Path) -> Path:
    if not (npm := find_program("npm")):
        raise ReviewError(
            _("npm was not found, and is needed once to build the extension."),
            hint=_("Install Node.js 20 or later, and run the command again."),
        )
    shutil.copytree(_extension_source(), folder, ignore=shutil.ignore_patterns("node_modules", "dist"))
    _run(npm, "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", folder=folder)
    _run(npm, "run", "build", folder=folder)
    return folder


def pack(source: Path, vsix: Path, server: str) -> None:
    """`server` becomes the default of the extension's setting, so it need not be on the editor's PATH."""
    manifest: dict[str, Any] = json.loads((source / "package.json").read_bytes())
    manifest["contributes"]["configuration"]["properties"]["reviewLsp.server"]["default"] = server
    vsix.parent.mkdir(parents=True, exist_ok=True)
    # Some installers give files a date that is too early for a zip file.
    with zipfile.ZipFile(vsix, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("extension.vsixmanifest", _VSIX_MANIFEST.format_map(manifest))
        archive.writestr("[Content_Types].xml", _CONTENT_TYPES)
        archive.writestr("extension/package.json", json.dumps(manifest, indent=2))
        for pattern in manifest["files"]:
            for file in sorted(source.glob(pattern)):
                archive.write(file, Path("extension", file.relative_to(source)))


def _extension_source() -> Path:
    package = Path(__file__).parents[1]
    in_wheel = package / "vscode"
    return in_wheel if in_wheel.is_dir() else package.parent / "editors" / "vscode"


def _server_program() -> str:
    """The `review-lsp` that was installed with this Python: in its environment, or by `pip install --user`."""
    for scheme in (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")):
        if program := find_program(os.path.join(sysconfig.get_path("scripts", scheme), "review-lsp")):
            return program
    return find_program("review-lsp") or "review-lsp"


def _run(program: str, *arguments: str, folder: Path | None = None) -> None:
    done = subprocess.run(
        [program, *arguments],
        cwd=folder,
        env=os.environ | {"PATH": trusted_path()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    if done.returncode:
        cause = " ".join((done.stderr or done.stdout).split())[-500:].rstrip(".")
        raise ReviewError(
            _("{program} failed ({cause}).").format(program=program, cause=cause or done.returncode),
            hint=_("Fix the cause and run the command again."),
        )
