"""A scripted agent that speaks ACP, as a real process.

    fake = FakeAgent(tmp_path / "fake")
    fake.script([{"write": "a.py", "text": "fixed\\n"}, {"outcomes": "COMPLETED"}], [...second turn...])
    fake.command, fake.config_toml("NAME"), fake.agent(), fake.prompts, fake.received("session/new")

Turns are counted across processes, and the last one repeats. The steps of a turn:

    {"say": TEXT}                     {"think": TEXT}            {"tool": TITLE}
    {"write": PATH, "text": TEXT}     {"delete": PATH}           {"run": [PROGRAM, ...]}  (see `ran`)
    {"outcomes": "COMPLETED"}         a line for each comment of the conversation's last batch
    {"ask": TOOL_CALL, "then": [STEP, ...]}                      the steps run if permission is given
    {"error": MESSAGE, "code": N}     {"stop": REASON}           {"die": LAST_WORDS}
    {"print": LINE}                   as it is, between the messages
    {"wait": PATH}                    until the file exists or the turn is cancelled
    {"hang": true}                    deaf to everything         {"spawn": [PROGRAM, ...]}  in its own session

Options of `script`: die_on=METHOD, refuse=METHOD (as not logged in), history=False (cannot resume),
version=N (of ACP).
"""

import json
import os
import queue
import re
import subprocess
import sys
import threading
import time
from pathlib import Path


class FakeAgent:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.command = [sys.executable, "-I", "-S", __file__, str(self.folder)]
        self.script([{"outcomes": "COMPLETED"}])

    def script(self, *turns, **options):
        """The turns from now on."""
        script = {"turns": turns, "first": len(self.prompts), **options}
        (self.folder / "script.json").write_text(json.dumps(script))
        return self

    def config_toml(self, name="fake"):
        return f"[agents.{name}]\ncommand = {json.dumps(self.command)}\n"

    def agent(self, **settings):
        from review_lsp.agents.discovery import Agent
        from review_lsp.core.settings.agent_config import AgentConfig

        return Agent("fake", AgentConfig(tuple(self.command), **settings))

    def received(self, method):
        """The parameters of each such message. Also: `started`, `ran`, `spawned` and `answered`."""
        return [entry["params"] for entry in read_log(self.folder) if entry["method"] == method]

    @property
    def prompts(self):
        return [params["prompt"][0]["text"] for params in self.received("session/prompt")]

    @property
    def ran(self):
        return self.received("ran")

    @property
    def pids(self):
        return [entry["pid"] for entry in self.received("started") + self.received("spawned")]


def until(condition):
    """Waits for what another process does."""
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return value


def all_gone(pids):
    import psutil

    return not any(p.pid in pids and p.info["status"] != psutil.STATUS_ZOMBIE for p in psutil.process_iter(["status"]))


def read_log(folder):
    log = folder / "log.jsonl"
    return [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []


def comment_ids(prompt):
    return re.findall(r"^## Comment (\S+)", prompt, re.MULTILINE)


class TurnOver(Exception):
    pass


class Program:
    def __init__(self, folder):
        self.folder = folder
        self.script = json.loads((folder / "script.json").read_text())
        self.inbox = queue.Queue()
        self.cancelled = threading.Event()
        self.session = None

    def log(self, method, params):
        with (self.folder / "log.jsonl").open("a") as log:
            log.write(json.dumps({"method": method, "params": params}) + "\n")

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

    def update(self, kind, **fields):
        update = {"sessionUpdate": kind, **fields}
        self.send(method="session/update", params={"sessionId": self.session, "update": update})

    def say(self, text, kind="agent_message_chunk"):
        self.log("said", {"sessionId": self.session, "kind": kind, "text": text})
        self.update(kind, content={"type": "text", "text": text})

    def listen(self):
        for line in sys.stdin:
            message = json.loads(line)
            if message.get("method") == "session/cancel":
                self.cancelled.set()
            elif "id" in message:
                self.inbox.put(message)
        self.inbox.put(None)

    def run(self):
        self.log("started", {"pid": os.getpid(), "argv": sys.argv[2:], "env": dict(os.environ), "cwd": os.getcwd()})
        threading.Thread(target=self.listen, daemon=True).start()
        while message := self.inbox.get():
            method, params = message["method"], message["params"]
            if method == self.script.get("die_on"):
                os._exit(1)
            self.log(method, params)
            try:
                self.send(id=message["id"], result=self.answer(method, params))
            except TurnOver as over:
                self.send(id=message["id"], **over.args[0])

    def answer(self, method, params):
        if method == self.script.get("refuse"):
            raise TurnOver({"error": {"code": -32000, "message": "Authentication required"}})
        if method == "initialize":
            return {
                "protocolVersion": self.script.get("version", 1),
                "agentCapabilities": {"loadSession": True} if self.script.get("history", True) else None,
            }
        if method == "session/new":
            self.session = f"session-{os.getpid()}"
            return {"sessionId": self.session, "configOptions": OPTIONS}
        if method == "session/load":
            self.session = params["sessionId"]
            self.replay()
        if method == "session/prompt":
            return self.turn()
        return {"configOptions": OPTIONS}

    def history(self):
        for entry in read_log(self.folder):
            params = entry["params"]
            if params.get("sessionId") == self.session and entry["method"] == "session/prompt":
                yield "user_message_chunk", params["prompt"][0]["text"]
            elif params.get("sessionId") == self.session and entry["method"] == "said":
                yield params["kind"], params["text"]

    def replay(self):
        if not any(self.history()):
            raise TurnOver({"error": {"code": -32002, "message": "Resource not found"}})
        for kind, text in self.history():
            self.update(kind, content={"type": "text", "text": text})

    def turn(self):
        turns = self.script["turns"]
        number = sum(entry["method"] == "session/prompt" for entry in read_log(self.folder)) - self.script["first"]
        for step in turns[min(number, len(turns)) - 1]:
            self.perform(step)
        self.update("usage_update", used=120, size=1000, cost={"amount": 0.25, "currency": "USD"})
        return {"stopReason": "end_turn", "usage": {"inputTokens": 100, "outputTokens": 20, "totalTokens": 120}}

    def perform(self, step):
        match step:
            case {"say": text}:
                self.say(text)
            case {"print": line}:
                print(line, flush=True)
            case {"think": text}:
                self.say(text, "agent_thought_chunk")
            case {"tool": title}:
                self.update("tool_call", toolCallId=title, title=title)
            case {"write": path, "text": text}:
                Path(path).parent.mkdir(parents=True, exist_ok=True)
                Path(path).write_bytes(text.encode())
            case {"delete": path}:
                os.remove(path)
            case {"run": command}:
                done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
                self.log("ran", {"code": done.returncode, "stdout": done.stdout, "stderr": done.stderr})
            case {"spawn": command}:
                self.log("spawned", {"pid": subprocess.Popen(command, start_new_session=True).pid})
            case {"outcomes": word}:
                ids = [found for _, text in self.history() if (found := comment_ids(text))] or [[]]
                self.say("\nCOMMENT OUTCOMES\n" + "".join(f"- {id} | {word} | Did as asked.\n" for id in ids[-1]))
            case {"ask": tool_call}:
                if self.ask(tool_call):
                    for inner in step.get("then", []):
                        self.perform(inner)
            case {"error": message}:
                raise TurnOver({"error": {"code": step.get("code", -32603), "message": message}})
            case {"stop": reason}:
                raise TurnOver({"result": {"stopReason": reason}})
            case {"die": words}:
                print(words, file=sys.stderr, flush=True)
                os._exit(1)
            case {"wait": path}:
                while not os.path.exists(path) and not self.cancelled.wait(0.02):
                    pass
            case {"hang": True}:
                time.sleep(600)
            case _:
                raise ValueError(step)
        if self.cancelled.is_set():
            self.cancelled.clear()
            raise TurnOver({"result": {"stopReason": "cancelled"}})

    def ask(self, tool_call):
        options = [{"optionId": kind, "name": name, "kind": kind} for kind, name in CHOICES.items()]
        params = {"sessionId": self.session, "toolCall": {"toolCallId": "asked", **tool_call}, "options": options}
        self.send(id="permission", method="session/request_permission", params=params)
        outcome = self.inbox.get()["result"]["outcome"]
        self.log("answered", outcome)
        return outcome.get("optionId", "").startswith("allow")


CHOICES = {"allow_always": "Always allow", "allow_once": "Allow", "reject_once": "Reject"}
OPTIONS = [
    {
        "id": category,
        "name": category,
        "category": category,
        "type": "select",
        "currentValue": values[0],
        "options": [{"value": value, "name": value.title()} for value in values],
    }
    for category, values in {
        "mode": ["default", "plan"],
        "model": ["small", "large"],
        "thought_level": ["low", "high"],
    }.items()
]

if __name__ == "__main__":
    Program(Path(sys.argv[1])).run()
