"""A stand-in for GitHub on a Unix socket, to which the real `gh` sends every request.

Queries run against GitHub's published GraphQL schema, and REST requests are checked against its OpenAPI description.
What the schemas do not say, such as which lines take a comment, is our reading of GitHub's manual.
"""

import json
import re
import socketserver
import tempfile
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from http.server import BaseHTTPRequestHandler
from itertools import count
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import graphql
import jsonschema
from graphql import GraphQLError

from tests.repo import TOOLS, missing, numbered

NEW_GH, DEBIAN_GH = TOOLS / "git/bin/gh", TOOLS / "github/debian/usr/bin/gh"
VIEWER = "me"
STATES = {"COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}


@cache
def schema():
    published = json.loads((TOOLS / "github/graphql.json").read_bytes())
    return graphql.build_client_schema(published.get("data", published), assume_valid=True)


@cache
def openapi():
    return json.loads((TOOLS / "github/openapi.json").read_bytes())


def connection(nodes):
    def page(_info, first, after=None, **_filters):
        if first > 100:
            raise GraphQLError("The limit of `first` is 100.")
        found, start = nodes(), int(after or 0)
        info = {"hasNextPage": start + first < len(found), "endCursor": str(start + first)}
        return {"nodes": found[start : start + first], "pageInfo": info}

    return page


class GitHub:
    """Pull request 7 of each bare repository under ../github. Threads and reviews belong to that of shop/cart."""

    def __init__(self, repo):
        self.repo, self.home = repo, repo.at("../github/shop/cart.git")
        self.fork = repo.at("../fork")  # a stranger's clone
        self.is_own = False
        self.threads, self.reviews, self.nodes, self.numbers = [], [], {}, count(1)
        self.invalid = []  # requests that the schemas do not allow
        self.faults = {}  # by a word in the request: what happens to the next ones that hold it
        self.requests = []

    def push(self, files):
        self.fork.commit(files)
        self.fork.git("push", "-qf", "origin", "HEAD:refs/pull/7/head")
        self.head = self.fork.git("rev-parse", "HEAD").strip()

    def node(self, kind, **fields):
        node = {"__typename": kind, "id": f"{kind}_{next(self.numbers)}", **fields}
        self.nodes[node["id"]] = node
        return node

    def thread(self, path, line, body, author="ada", *, start=None, side="RIGHT", hunk="", review=None):
        thread = self.node("PullRequestReviewThread", path=path, subjectType="LINE" if line else "FILE", diffSide=side)
        thread |= {"line": line, "originalLine": line, "startLine": start, "originalStartLine": start, "said": []}
        thread |= {"isResolved": False, "viewerCanReply": True, "viewerCanResolve": True, "viewerCanUnresolve": True}
        thread["comments"] = connection(lambda: thread["said"])
        self.threads.append(thread)
        self.reply(thread, body, author, review).update(diffHunk=hunk, originalCommit={"oid": self.head})
        return thread

    def reply(self, thread, body, author="ada", review=None):
        comment = self.node("PullRequestReviewComment", body=body, review=review, viewerDidAuthor=author == VIEWER)
        comment["author"] = author and {"__typename": "Bot" if author == "lint" else "User", "login": author}
        comment["viewerCanUpdate"] = comment["viewerCanDelete"] = author == VIEWER
        comment["createdAt"] = datetime.now(UTC).isoformat()
        comment["state"] = lambda _info: "PENDING" if review and review["state"] == "PENDING" else "SUBMITTED"
        comment |= {key: first[key] for first in thread["said"][:1] for key in ("diffHunk", "originalCommit")}
        thread["said"].append(comment)
        return comment

    def review(self, body):
        review = self.node("PullRequestReview", body=body, state="PENDING", viewerDidAuthor=True)
        review |= {"viewerCanUpdate": True, "viewerCanDelete": False}
        every = lambda: [comment for thread in self.threads for comment in thread["said"]]  # noqa: E731
        review["comments"] = connection(lambda: [comment for comment in every() if comment["review"] is review])
        self.reviews.append(review)
        return review

    def shown(self):
        """What others see: each review's state and text, and each thread's place and texts."""

        def text(node):
            return re.sub(r"\s*<!--.*-->$", "", node["body"])

        reviews = [(review["state"], text(review)) for review in self.reviews if review["state"] != "PENDING"]
        threads = []
        for thread in self.threads:
            lines = "-".join(str(line) for line in (thread["startLine"], thread["line"]) if line)
            place = " ".join(filter(None, [thread["path"], lines, "old" if thread["diffSide"] == "LEFT" else ""]))
            if said := [text(comment) for comment in thread["said"] if comment["state"](None) != "PENDING"]:
                threads.append((place, *said))
        return reviews, threads

    def files(self):
        listed = self.home.git("diff", "-M", "main...refs/pull/7/head").split("diff --git ")[1:]
        files = []
        for part in listed:
            old, new = re.match(r"a/(\S+) b/(\S+)", part).groups()
            file = {"filename": new, "sha": "0", "status": "modified", "additions": 0, "deletions": 0, "changes": 0}
            file |= dict.fromkeys(["blob_url", "raw_url", "contents_url"], "https://example.invalid")
            file |= {"previous_filename": old} if old != new else {}
            files.append(file | ({"patch": part[part.index("\n@@") + 1 :]} if "\n@@" in part else {}))
        return files

    def is_in_diff(self, path, side, first, last):
        """Counts the lines of each hunk, and trusts only the start that its header gives."""
        (patch,) = [file.get("patch", "") for file in self.files() if file["filename"] == path] or [""]
        for old, new, rows in re.findall(r"(?m)^@@ -(\d+)\S* \+(\d+).*\n((?:[^@].*\n)*)", patch):
            start, signs = (int(old), " -") if side == "LEFT" else (int(new), " +")
            if start <= first <= last < start + sum(row[0] in signs for row in rows.splitlines()):
                return True
        return False

    # The schema's root fields.

    def repository(self, _info, owner, name, **_options):
        home = self.repo.at(f"../github/{owner}/{name}.git")

        def pull_request(_info, number):
            base, *head = home.git("rev-parse", "--revs-only", "main", f"refs/pull/{number}/head").split()
            if not head:
                raise GraphQLError("Could not resolve to a PullRequest")
            pull = self.node("PullRequest", number=number, url=f"https://github.com/{owner}/{name}/pull/{number}")
            pull |= {"title": "Title", "body": "", "state": "OPEN", "viewerDidAuthor": self.is_own}
            pull |= {"baseRefOid": base, "headRefOid": head[0], "baseRefName": "main", "headRefName": "topic"}
            pull |= {"isCrossRepository": False, "headRepositoryOwner": self.node("User", login=owner)}
            pull["reviewThreads"] = connection(lambda: [thread for thread in self.threads if thread["said"]])
            pull["reviews"] = connection(lambda: self.reviews)
            return pull

        def pull_requests(info, headRefName, **_filters):
            return {"nodes": [pull_request(info, 7)] if headRefName == "topic" else []}

        return {"pullRequest": pull_request, "pullRequests": pull_requests, "defaultBranchRef": {"name": "main"}}

    def addPullRequestReview(self, _info, input):
        if any(review["state"] == "PENDING" for review in self.reviews):
            raise GraphQLError("User can only have one pending review per pull request")
        for draft in input["threads"]:
            if not self.is_in_diff(draft["path"], draft["side"], draft.get("startLine", draft["line"]), draft["line"]):
                raise GraphQLError("Line could not be resolved")
        review = self.review(input["body"])
        review["commit"] = input["commitOID"]
        for draft in input["threads"]:
            place = {"start": draft.get("startLine"), "side": draft["side"]}
            self.thread(draft["path"], draft["line"], draft["body"], VIEWER, review=review, **place)
        return {"pullRequestReview": review}

    def addPullRequestReviewThread(self, _info, input):
        review = self.pending(input)
        if input["path"] not in [file["filename"] for file in self.files()]:
            return {"thread": None}
        return {"thread": self.thread(input["path"], None, input["body"], VIEWER, review=review)}

    def addPullRequestReviewThreadReply(self, _info, input):
        thread = self.nodes[input["pullRequestReviewThreadId"]]
        return {"comment": self.reply(thread, input["body"], VIEWER, self.pending(input))}

    def submitPullRequestReview(self, _info, input):
        review = self.pending(input)
        if self.is_own and input["event"] != "COMMENT":
            raise GraphQLError("Can not approve or request changes on your own pull request")
        review.update(state=STATES[input["event"]], body=input["body"])
        return {"pullRequestReview": review}

    def deletePullRequestReview(self, _info, input):
        review = self.pending(input)
        self.reviews.remove(review)
        for thread in self.threads:
            thread["said"] = [comment for comment in thread["said"] if comment["review"] is not review]
        return {"pullRequestReview": review}

    def updatePullRequestReview(self, _info, input):
        self.nodes[input["pullRequestReviewId"]]["body"] = input["body"]
        return {"pullRequestReview": self.nodes[input["pullRequestReviewId"]]}

    def updatePullRequestReviewComment(self, _info, input):
        self.nodes[input["pullRequestReviewCommentId"]]["body"] = input["body"]
        return {"pullRequestReviewComment": self.nodes[input["pullRequestReviewCommentId"]]}

    def deletePullRequestReviewComment(self, _info, input):
        comment = self.nodes.pop(input["id"])
        for thread in self.threads:
            thread["said"] = [each for each in thread["said"] if each is not comment]
        return {}

    def resolveReviewThread(self, _info, input, resolved=True):
        self.nodes[input["threadId"]]["isResolved"] = resolved
        return {"thread": self.nodes[input["threadId"]]}

    def unresolveReviewThread(self, info, input):
        return self.resolveReviewThread(info, input, resolved=False)

    def pending(self, input):
        review = self.nodes[input["pullRequestReviewId"]]
        if review["state"] != "PENDING":
            raise GraphQLError("The review is not pending")
        return review

    def answer_graphql(self, request):
        document = graphql.parse(request["query"])
        errors = graphql.validate(schema(), document)
        if not errors:
            root = {name: getattr(self, name) for name in vars(GitHub)} | {"node": lambda _info, id: self.nodes[id]}
            result = graphql.execute_sync(schema(), document, root, variable_values=request.get("variables"))
            errors = [error for error in result.errors or () if not isinstance(error.original_error, GraphQLError)]
            if not errors and result.data is not None:
                return result.formatted
        self.invalid.append((request, errors))
        return {"errors": [{"message": str(errors)}]}

    def answer_rest(self, url):
        template = "/repos/{owner}/{repo}/pulls/{pull_number}/files"
        operation, parts = openapi()["paths"][template]["get"], openapi()["components"]
        known = {parts["parameters"][each["$ref"].rpartition("/")[2]]["name"] for each in operation["parameters"]}
        asked = dict(parse_qsl(url.query))
        if url.path != template.format(owner="shop", repo="cart", pull_number=7) or not known.issuperset(asked):
            self.invalid.append(url)
        size = min(int(asked.get("per_page", 30)), 100)
        start = size * (int(asked.get("page", 1)) - 1)
        page = self.files()[start : start + size]
        jsonschema.Draft4Validator({"items": parts["schemas"]["diff-entry"]}).validate(page)
        return page


class Handler(BaseHTTPRequestHandler):
    """A fault is a function to call first, or "down", "lost" (done, with no answer), "slow down" or "exhausted"."""

    def do_GET(self):
        self.serve(self.path, lambda: self.server.github.answer_rest(urlsplit(self.path)))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.serve(body, lambda: self.server.github.answer_graphql(json.loads(body)))

    def serve(self, request, answer):
        github = self.server.github
        github.requests.append(request)
        fault = next((faults.pop(0) for word, faults in github.faults.items() if faults and word in request), None)
        if callable(fault):
            fault()
        if fault == "down":
            self.send(502, {"message": "Bad gateway"})
        elif fault == "lost":
            answer()
        elif fault == "slow down":
            self.send(403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": "0"})
        elif fault == "exhausted":
            headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "9999999999"}
            self.send(200, {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}, headers)
        else:
            self.send(200, answer())

    def send(self, status, answer, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *args):
        pass


@contextmanager
def stand_in(repo, gh=NEW_GH):
    """`repo` becomes a clone of shop/cart. A fork's change to line 3 of f is pull request 7, and on no branch there."""
    if not (gh.exists() and (TOOLS / "github/openapi.json").exists()):
        missing("gh, or GitHub's schema,")
    (repo.bin / "gh").symlink_to(gh)
    repo.commit({"f": numbered(30)})
    repo.sh(f"""
        git clone -q --bare . ../github/shop/cart.git; git clone -q ../github/shop/cart.git ../fork
        git remote add origin https://github.com/shop/cart.git
        git config --global url.{repo.root.parent}/github/.insteadOf https://github.com/""")
    github = GitHub(repo)
    github.push({"f": numbered(30, l3="theirs")})
    with tempfile.TemporaryDirectory() as folder, socketserver.UnixStreamServer(f"{folder}/api", Handler) as server:
        server.github = github
        repo.write(
            Path(repo.env["XDG_CONFIG_HOME"], "gh/config.yml"), f'version: "1"\nhttp_unix_socket: {folder}/api\n'
        )
        repo.env |= {"GH_TOKEN": "dummy", "GH_REPO": "shop/cart", "GIT_ALLOW_PROTOCOL": "file"}
        repo.env |= {"GH_NO_UPDATE_NOTIFIER": "1", "DO_NOT_TRACK": "1"}
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        try:
            yield github
        finally:
            server.shutdown()
    assert not github.invalid, github.invalid
