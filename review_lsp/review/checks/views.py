"""A check as every front end gives it out: its findings, its JSON, and sentences about it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import structs

from review_lsp.core.checks.presets import LeftOut
from review_lsp.core.handover.usage import Usage
from review_lsp.core.language import N_, _, listed, ngettext, sentences
from review_lsp.core.paths import within
from review_lsp.review.checks.runs import WORDS, Matched, Reported, Run, Task, rank
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.wording import describe_paths
from review_lsp.review.remarks.findings import Finding, list_findings
from review_lsp.review.state.review import Review
from review_lsp.review.views.remarks import finding_view

_VERDICTS = {"correct": N_("The model finds what it saw correct."), "incorrect": N_("The model finds defects.")}
DROPPED = {
    "unquoted": N_("quoting code that is not there"),
    "outside": N_("about a file outside the change"),
    "malformed": N_("without a path, quote or title"),
}


def findings_of(review: Review, run: Run | None, paths: Sequence[str] = ()) -> list[Finding]:
    """Worst first: the open findings of rules and other tools, and those of this run but not of earlier ones."""
    if run and run.scope != str(review.scope):
        review = review.reopened(run.scope)
    paths = run.paths if run else paths
    found = list_findings(review, list_changes(review, paths))
    local = [finding for finding in found if finding.claim.source != "ai" and within(finding.path, paths)]
    return sorted([*local, *(each.finding for each in (run.reported if run else ()))], key=rank)


def run_summary(run: Run) -> dict[str, Any]:
    done, total = run.progress
    names = ("id", "started", "ended", "state", "complete", "verdict", "scope", "paths", "preset", "agent", "request")
    return {name: getattr(run, name) for name in (*names, "usage")} | {
        "tasks_ended": done,
        "task_count": total,
        "severities": Counter(each.finding.claim.severity for each in run.reported),
    }


def run_view(run: Run) -> dict[str, Any]:
    return run_summary(run) | {
        "pipeline": [{"stage": stage, "state": state} for stage, state in run.pipeline],
        "resolver": run.resolver,
        "resolution": run.resolution,
        "criteria": [_criterion_view(run, matched) for matched in run.criteria],
        "tasks": [_task_view(task) for task in run.tasks],
        "findings": [_reported_view(each) for each in run.reported],
        "dropped": len(run.dropped),
        "left_out": run.left_out,
        "notices": run.notices,
        "error": run.error,
    }


def _criterion_view(run: Run, matched: Matched) -> dict[str, Any]:
    own = {name: getattr(matched.criterion, name) for name in ("name", "description", "path", "globs", "partition")}
    return own | {"files": matched.files, "partitioner": matched.partitioner, "usage": run.usage_of(matched)}


def _task_view(task: Task) -> dict[str, Any]:
    view = structs.asdict(task)
    view["finding_ids"] = [each.finding.id for each in view.pop("reported") if not each.finding.dismissed]
    return view


def _reported_view(reported: Reported) -> dict[str, Any]:
    return structs.asdict(finding_view(reported.finding)) | {"code": reported.code}


def describe_usage(usage: Usage) -> str:
    tokens = ngettext("{count:,} token", "{count:,} tokens", usage.tokens).format(count=usage.tokens)
    return tokens if usage.cost is None else listed([tokens, f"{usage.cost:.4f} {usage.currency}"])


def describe_findings(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.claim.severity for finding in findings)
    total = ngettext("{count} finding", "{count} findings", len(findings)).format(count=len(findings))
    parts = (_("{count} {kind}").format(count=count, kind=_(severity)) for severity, count in counts.items())
    return _("{what} ({remark})").format(what=total, remark=listed(parts)) if counts else total


def describe_task(task: Task) -> str:
    return f"{task.criterion}: {describe_paths(task.files)}" + (f" ({task.focus})" if task.focus else "")


def describe_run(run: Run) -> str:
    """In one line, which never makes an incomplete run sound clean."""
    if run.state == "planned":
        return _("Tasks planned: {count}. Nothing was reviewed.").format(count=len(run.tasks))
    if not run.tasks and run.state != "running":
        return _("Nothing was sent to a reviewer.") if run.complete else _("The AI review did not take place.")
    words = {
        "id": run.id,
        "agent": run.agent,
        "state": _(WORDS[run.state]),
        "done": sum(task.state == "done" for task in run.tasks),
        "total": len(run.tasks),
        "cached": sum(task.cached for task in run.tasks),
        "usage": describe_usage(run.usage),
    }
    told = _("Run {id} by {agent}: {state}. Tasks done: {done} of {total}, {cached} from the cache. {usage}.")
    return sentences(told.format(**words), _(_VERDICTS[run.verdict])) if run.verdict else told.format(**words)


def remarks(run: Run) -> list[str]:
    """All that qualifies a run's findings: what failed, what was dropped, and what was never looked at."""
    lines = [run.error] if run.error else []
    for matched in run.criteria:
        if matched.partitioner and matched.partitioner.state == "failed":
            lines.append(
                _("{criterion} could not be partitioned, so it took one task a file. {cause}").format(
                    criterion=matched.criterion.name, cause=matched.partitioner.error
                )
            )
    failed: dict[str, list[str]] = {}
    for task in (task for task in run.tasks if task.state == "failed"):
        failed.setdefault(task.error, []).extend(task.files)
    lines += [
        _("Not reviewed: {files}. {cause}").format(files=describe_paths(files), cause=cause)
        for cause, files in failed.items()
    ]
    for reason, count in Counter(dropped.reason for dropped in run.dropped).items():
        message = ngettext("Dropped {count} finding {reason}.", "Dropped {count} findings {reason}.", count)
        lines.append(message.format(count=count, reason=_(DROPPED[reason])))
    if count := len({each.finding.id for task in run.tasks for each in task.reported if each.finding.dismissed}):
        message = ngettext(
            "{count} finding repeats one that you dismissed.", "{count} findings repeat ones that you dismissed.", count
        )
        lines.append(message.format(count=count))
    return lines + _left_out(run.left_out) + run.notices


def _left_out(left_out: Sequence[LeftOut]) -> list[str]:
    groups: dict[str, list[LeftOut]] = {}
    for each in left_out:
        groups.setdefault(each.why, []).append(each)
    return [
        ngettext("Left out {count} hunk ({why}): {files}.", "Left out {count} hunks ({why}): {files}.", count).format(
            count=count, why=why, files=describe_paths([each.path for each in group])
        )
        for why, group in groups.items()
        for count in [sum(each.hunks for each in group)]
    ]
