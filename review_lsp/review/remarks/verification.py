"""Running a command that the person confirmed, to see whether a change or a finding holds."""

import os
import posixpath
import shutil
from collections.abc import Sequence
from threading import Event

from msgspec import Struct, structs

from review_lsp.agents.command import Ending, run_command
from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import ENGLISH, _, speaking
from review_lsp.core.markdown import fenced
from review_lsp.core.remarks.commands import OUTPUT_LIMIT, SECONDS, last_output, spelled
from review_lsp.core.remarks.comments import CHECK
from review_lsp.core.remarks.findings import Claim
from review_lsp.core.secrets import mask
from review_lsp.git import watch
from review_lsp.git.trees import WORKTREE
from review_lsp.review.listing.masking import local_values
from review_lsp.review.remarks.comments import Target, add_comment
from review_lsp.review.remarks.findings import Finding, list_findings, list_outdated
from review_lsp.review.remarks.imports import Imported, import_logs, read_log
from review_lsp.review.state.auto_base import Base
from review_lsp.review.state.editor import Editor
from review_lsp.review.state.review import Review
from review_lsp.review.state.scopes import Compared
from review_lsp.review.state.sides import Sides

_QUOTED = 4000  # characters of output in a comment, which an agent has to read


class Suggestion(Struct, frozen=True):
    name: str  # its name in the configuration, or its finding's id
    command: tuple[str, ...]
    seconds: float = SECONDS
    finding: Finding | None = None
    report: str = ""


class TreeState(Struct, frozen=True):
    """The working tree, as its differences from a commit."""

    commit: str
    differences: dict[str, tuple[int, str] | None]


class Verification(Struct, frozen=True):
    """Never stored: output may hold anything."""

    suggestion: Suggestion
    ending: Ending
    status: int | None  # only if it exited
    output: str  # plain text, with secrets masked
    truncated: bool
    seconds: float
    tree: TreeState  # when it started
    imported: Imported | None = None  # from the report that it wrote
    notes: Sequence[str] = ()  # what the report says, or why it could not be imported

    @property
    def passed(self) -> bool:
        return self.status == 0

    @property
    def claim(self) -> Claim:
        """The result as evidence."""
        return Claim("command", self.suggestion.name, "info" if self.passed else "high", self._summary(), self.output)

    def _summary(self) -> str:
        if self.ending == "cancelled":
            sentence = _("`{command}` was cancelled.")
        elif self.ending == "timeout":
            sentence = _("`{command}` was stopped at its time limit of {limit:g} s.")
        elif self.passed:
            sentence = _("`{command}` passed with exit status 0.")
        else:
            sentence = _("`{command}` failed with exit status {status}.")
        command = mask(spelled(self.suggestion.command))
        return sentence.format(command=command, status=self.status, limit=self.suggestion.seconds)


def suggestions(review: Review) -> list[Suggestion]:
    """The configuration's commands, then those of the open findings. Listing them runs nothing."""
    return _configured(review) + _suggested_by(list_findings(review))


def _suggested_by(found: list[Finding]) -> list[Suggestion]:
    return [Suggestion(each.id, each.claim.command, finding=each) for each in found if each.claim.command]


def _configured(review: Review) -> list[Suggestion]:
    return [
        Suggestion(name, each.command, each.seconds, report=each.report) for name, each in review.config.verify.items()
    ]


def find_suggestion(review: Review, name: str) -> Suggestion:
    known = _configured(review)
    if name not in review.config.verify:
        listed = list_findings(review)
        known = _suggested_by(listed + list_outdated(review, listed))  # after a fix is just when one wants to verify
    for suggestion in known:
        if suggestion.name == name:
            return suggestion
    raise ReviewError(
        _("No command is suggested under the name {name}.").format(name=name),
        hint=_("`review-lsp verify --list` shows the suggestions."),
    )


def question(review: Review, suggestion: Suggestion) -> str:
    """What to ask the person before `run`."""
    if suggestion.finding:
        origin = _("Finding {name} suggests this command. It was written by a model or another tool, not by you.")
    else:
        origin = _("The configuration suggests this command as “{name}”.")
    lines = [origin.format(name=spelled([suggestion.name])), f"    {spelled(suggestion.command)}"]
    if review.sides.new != WORKTREE:
        lines.append(
            _("It will see the files on disk, which may differ from those of {scope}.").format(scope=review.scope)
        )
    ask = _("Run it in {folder}, with your permissions, for at most {limit:g} s?")
    return "\n".join([*lines, ask.format(folder=review.repository.root, limit=suggestion.seconds)])


def run(
    review: Review, actor: Actor, suggestion: Suggestion, confirmed: Sequence[str], cancel: Event | None = None
) -> Verification:
    """Run a suggestion and wait for it. `confirmed` is the command as the person saw it and agreed to it."""
    actor.require_person()
    command, root = suggestion.command, review.repository.root
    if tuple(confirmed) != command:
        raise ReviewError(
            _("The command is {command}, which is not the one that was confirmed.").format(command=spelled(command)),
            hint=_("Look at it again."),
        )
    if os.name != "posix":
        raise ReviewError(_("Verification needs Linux or macOS."), hint=_("Run the command yourself."))
    program = os.path.join(root, command[0]) if "/" in command[0] else command[0]
    if "\0" in "".join(command) or not shutil.which(program):
        raise ReviewError(
            _("There is no program that can run {command}.").format(command=spelled(command)),
            hint=_("Install it, or give the program and each argument as separate words: no shell splits them."),
        )
    tree = _tree_state(review, review.head.commit or review.sides.base.commit, None)
    report = os.path.join(root, suggestion.report)
    report_before = watch.marks([report])
    ran = run_command(command, root, suggestion.seconds, 2 * OUTPUT_LIMIT, cancel or Event())
    review.forget_secret_files()  # the command may have written one
    output, truncated = last_output(ran.output, local_values(review))
    truncated = truncated or len(ran.output) == 2 * OUTPUT_LIMIT
    result = Verification(suggestion, ran.ending, ran.status, output, truncated, ran.seconds, tree)
    if not suggestion.report or ran.ending != "exited":
        return result
    if not os.path.isfile(report) or watch.marks([report]) == report_before:
        return structs.replace(result, notes=[_("The command did not write {file}.").format(file=suggestion.report)])
    return _with_report(review.reopened(), actor, result, report)


def _with_report(review: Review, actor: Actor, result: Verification, report: str) -> Verification:
    try:
        with open(report, "rb") as file:
            # It may not have seen what was edited while it ran.
            log = read_log(file)._replace(edited=_changed_since(review, result.tree, None))
        imported = import_logs(review, actor, [log], review.repository.root)
    except (ReviewError, OSError) as error:  # the command's own result still holds
        return structs.replace(result, notes=[str(error)])
    return structs.replace(result, imported=imported, notes=[imported.summary(), *imported.coverage_notes()])


def is_stale(review: Review, result: Verification) -> bool:
    return bool(changed_since(review, result))


def changed_since(review: Review, result: Verification) -> list[str]:
    """The files, unsaved buffers included, that are no longer as the command found them. It asks git."""
    return sorted(_changed_since(review, result.tree, review.editor) - {posixpath.normpath(result.suggestion.report)})


def _changed_since(review: Review, tree: TreeState, editor: Editor | None) -> set[str]:
    now = _tree_state(review, tree.commit, editor)
    return {path for path, _version in now.differences.items() ^ tree.differences.items()}


def _tree_state(review: Review, commit: str, editor: Editor | None) -> TreeState:
    sides = Sides(review.repository, Compared(Base(commit), WORKTREE), review.files, editor)
    paths = sides.candidates()
    old, now = sides.old(paths), sides.current(paths)
    differing = [(path, new) for path, new in now.items() if new != old[path]]
    return TreeState(commit, {path: (new.mode, new.digest) if new else None for path, new in differing})


def queue_failure(review: Review, actor: Actor, result: Verification) -> str:
    """Queue a comment that says how the command failed: on its finding's lines, if it has one. Returns its id."""
    actor.require_person()
    if result.passed or result.ending == "cancelled":
        raise ReviewError(_("The command did not fail."), hint=_("Write a comment of your own instead."))
    with speaking(ENGLISH):  # a model reads it
        parts = [result.claim.title]
    if is_stale(review, result):
        parts.append("The files have changed since it started.")
    if output := result.output[-_QUOTED:].strip("\n"):
        parts.append(fenced(output))
    # Looked up again, because its lines may have moved while the command ran.
    today = list_findings(review) if result.suggestion.finding else []
    finding = next((each for each in today if each.id == result.suggestion.name), None)
    if finding is None:
        return add_comment(review, actor, Target(), "\n\n".join(parts), CHECK)
    return add_comment(review, actor, finding.target, "\n\n".join([mask(finding.claim.title), *parts]), CHECK)
