"""A plan in words, as Markdown. What will be posted is in code blocks, so that it is shown exactly."""

from review_lsp.core.language import N_, _, sentences
from review_lsp.core.markdown import code_span, fenced
from review_lsp.core.pulls.plans import NewThread, Plan, Rewording, Verdict
from review_lsp.review.pulls.planning import Planned
from review_lsp.review.pulls.wording import describe_lines

# The first is what Enter chooses.
VERDICTS: dict[Verdict, str] = {
    "comment": N_("Comment without a verdict"),
    "approve": N_("Approve the pull request"),
    "request-changes": N_("Request changes"),
}


def preview(planned: Planned) -> str:
    plan = planned.plan
    blocks = [_("To {url}, at commit {commit}:").format(url=code_span(plan.url), commit=plan.head[:12])]
    if plan.has_review:
        blocks.append(_(VERDICTS[plan.verdict]))
    if plan.text:
        blocks.append(fenced(plan.text))
    for thread in plan.threads:
        blocks += [_heading(thread), fenced(thread.message.text)]
    for answer in plan.answers:
        heading = _("Reply to {id} in {path}:").format(id=answer.message.comment, path=code_span(answer.path))
        blocks += [heading, fenced(answer.message.text)]
    for each in plan.resolutions:
        line = _("Resolve {id} in {path}.") if each.resolved else _("Reopen {id} in {path}.")
        blocks.append(line.format(id=each.comment, path=code_span(each.path)))
    for amendment in plan.amendments:
        place = code_span(amendment.path) if amendment.path else _("your review's summary")
        for rewording in amendment.rewordings:
            blocks += _reworded(rewording, place)
    return "\n\n".join([*blocks, *planned.notes]) + "\n"


def describe_sent(plan: Plan) -> str:
    sent = _("Published to {url}. Comments: {comments}. Replies: {replies}. Resolved or reopened: {threads}.").format(
        url=plan.url,
        comments=len(plan.threads) + len(plan.in_summary),
        replies=len(plan.answers),
        threads=len(plan.resolutions),
    )
    amended = sum(len(amendment.rewordings) for amendment in plan.amendments)
    return sentences(sent, _("Edited or deleted: {count}.").format(count=amended)) if amended else sent


def _reworded(change: Rewording, place: str) -> list[str]:
    if change.new:
        line = _("Change your reply to {id} in {place} to:") if change.is_reply else _("Change {id} in {place} to:")
    else:
        line = _("Delete your reply to {id} in {place}:") if change.is_reply else _("Delete {id} in {place}:")
    return [line.format(id=change.comment, place=place), fenced(change.new.text if change.new else change.was)]


def _heading(thread: NewThread) -> str:
    if thread.span is None:
        return _("{id} on the file {path}:").format(id=thread.message.comment, path=code_span(thread.path))
    place = code_span(describe_lines(thread.path, thread.span))
    if thread.side == "old":
        place += " " + _("(removed lines)")
    return _("{id} on {place}:").format(id=thread.message.comment, place=place)
