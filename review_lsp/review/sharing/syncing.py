"""`sync`: fetch what others added, merge it, and push what is new here."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from review_lsp.core.actors import Actor
from review_lsp.core.errors import ReviewError
from review_lsp.core.language import _, ngettext, sentences
from review_lsp.core.result import Result
from review_lsp.core.sharing import records
from review_lsp.core.sharing.records import Dismissal, Record, Signature, ThreadRecord, Verdict
from review_lsp.git import history, sharing
from review_lsp.git.sharing import Remote
from review_lsp.review.listing.changes import list_changes
from review_lsp.review.listing.received_verdicts import match_verdicts
from review_lsp.review.sharing.dismissals import exchange_dismissals
from review_lsp.review.sharing.places import OutgoingPlaces
from review_lsp.review.sharing.signatures import own_signature
from review_lsp.review.sharing.threads import exchange_threads
from review_lsp.review.sharing.verdicts import exchange_verdicts
from review_lsp.review.state.review import Review
from review_lsp.store import baselines, pull_requests
from review_lsp.store.channels import Channel

MOST_PROBLEMS = 20  # that are named one by one


class _Arrived(NamedTuple):
    records: list[Record]
    tips: dict[str, str]
    problems: list[str]


def sync(review: Review, actor: Actor, name: str | None = None) -> Result:
    actor.require_person()
    repository = review.repository
    remote, person = _find_remote(review, name), own_signature(repository, actor)
    with _alone(review):
        channel = Channel(review.store, review.id, remote.identity, remote.branch)
        tips, read = sharing.fetch(repository, remote), channel.tips()
        parent = _own_tip(review, channel, tips, read)
        arrived = _read(review, remote, tips, read)
        counts = _exchange(review, channel, remote, person, arrived.records)
        channel.set_tips(arrived.tips)
        received = _describe_received(counts)
        if unsent := channel.unsent():
            try:
                tip = sharing.push(repository, remote, channel.writer, parent, records.into_files(unsent), person)
            except sharing.Refused as refusal:
                message = _("Could not push to {remote} ({cause}).").format(remote=remote.name, cause=refusal)
                hint = sentences(*arrived.problems, received, _("Nothing was lost: the next sync sends yours again."))
                raise ReviewError(message, hint=hint) from None
            channel.mark_sent(tip)
    sent = ngettext("Sent {count} update.", "Sent {count} updates.", len(unsent)) if unsent else _("Sent nothing.")
    done = _("Synced {branch} with {remote}.").format(branch=remote.branch, remote=remote.name)
    return Result(sentences(done, received, sent.format(count=len(unsent))), arrived.problems)


def own_verdicts(review: Review, actor: Actor) -> list[str]:
    """The unreviewed hunks that were accepted elsewhere under the person's address. Anyone could have claimed it."""
    if not baselines.has_received_verdicts(review.store, review.id):
        return []
    email = own_signature(review.repository, actor).email.lower()
    found = match_verdicts(review, list_changes(review)) if email else {}
    return [hunk for hunk, authors in found.items() if any(author.email.lower() == email for author in authors)]


def _find_remote(review: Review, name: str | None) -> Remote:
    """A pull request's worktree shares the review of the branch that its author works on."""
    remote = sharing.find_remote(review.repository, review.head, name)
    checkout = pull_requests.in_worktree(review.store, review.repository.name)
    return remote._replace(branch=checkout.branch) if checkout and checkout.branch else remote


@contextmanager
def _alone(review: Review) -> Iterator[None]:
    try:
        held = review.store.lock("sync").acquire()
    except TimeoutError:
        raise ReviewError(_("Another sync is running."), hint=_("Try again when it is done.")) from None
    with held:
        yield


def _own_tip(review: Review, channel: Channel, tips: Mapping[str, str], read: Mapping[str, str]) -> str | None:
    """The commit to append to. If the remote has lost some of our log, all is sent again."""
    tip, last = tips.get(channel.writer), read.get(channel.writer)
    if last and tip != last:
        is_kept = tip and history.find_commit(review.repository, last)
        if not is_kept or history.read_commits(review.repository, [tip or ""], [last]):
            channel.mark_lost()
    return tip


def _read(review: Review, remote: Remote, tips: Mapping[str, str], read: Mapping[str, str]) -> _Arrived:
    found: list[Record] = []
    reached, problems = {}, []
    for news in sharing.read_news(review.repository, tips, read):
        skipped = Counter(news.problems)
        for parsed in map(records.parse, news.files):
            found += parsed.records
            skipped.update(parsed.problems)
        for cause, count in skipped.items():
            message = ngettext(
                "Skipped {count} item in {ref}: {cause}.", "Skipped {count} items in {ref}: {cause}.", count
            )
            problems.append(message.format(count=count, ref=f"{remote.logs}/{news.writer[:64]}", cause=cause))
        if news.tip:
            reached[news.writer] = news.tip
    if len(problems) > MOST_PROBLEMS:
        problems[MOST_PROBLEMS:] = [_("More was skipped than is listed here.")]
    return _Arrived(found, reached, problems)


def _exchange(
    review: Review, channel: Channel, remote: Remote, person: Signature, arrived: list[Record]
) -> Counter[str]:
    places = OutgoingPlaces(review, remote)
    counts = exchange_threads(review, channel, places, person, [r for r in arrived if isinstance(r, ThreadRecord)])
    dismissals = [record for record in arrived if isinstance(record, Dismissal)]
    counts["changes"] += exchange_dismissals(review, channel, places, person, dismissals)
    verdicts = [record for record in arrived if isinstance(record, Verdict)]
    counts["verdicts"] += exchange_verdicts(review, channel, places, person, verdicts)
    return counts


def _describe_received(counts: Counter[str]) -> str:
    words = {
        "comments": ngettext("{count} comment", "{count} comments", counts["comments"]),
        "replies": ngettext("{count} reply", "{count} replies", counts["replies"]),
        "verdicts": ngettext("verdicts on {count} file", "verdicts on {count} files", counts["verdicts"]),
        "changes": ngettext("{count} update", "{count} updates", counts["changes"]),
    }
    parts = [text.format(count=counts[name]) for name, text in words.items() if counts[name]]
    return _("Received {what}.").format(what=_(", ").join(parts)) if parts else _("Received nothing new.")
