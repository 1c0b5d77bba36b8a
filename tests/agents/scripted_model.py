"""A model that follows a script, speaking the APIs of the four agents on loopback.

As a program, `scripted_model.py FOLDER COMMAND...` serves FOLDER's script while COMMAND runs.
real_agents.py starts it inside a network namespace, and describes the steps.
"""

import json
import re
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 18080  # each namespace has its own


def chat_completions(text, call, cut):
    delta = {"role": "assistant", "content": text}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        delta["tool_calls"] = [{"index": 0, "id": call["id"], "type": "function", "function": function}]
    finish = "length" if cut else "tool_calls" if call else "stop"
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    yield {"id": "c", "choices": [{"index": 0, "delta": delta}]}
    yield {"id": "c", "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage}


def generate_content(text, call, cut):
    part = {"functionCall": {"name": call["name"], "args": call["input"]}} if call else {"text": text}
    yield {
        "candidates": [
            {"content": {"role": "model", "parts": [part]}, "finishReason": "MAX_TOKENS" if cut else "STOP"}
        ],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120},
    }


def messages(text, call, cut):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    if call:
        block = {"type": "tool_use", "id": call["id"], "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    message = {"id": f"msg_{time.time_ns()}", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5"}
    stop = "max_tokens" if cut else "tool_use" if call else "end_turn"
    yield {"type": "message_start", "message": {**message, "content": [], "usage": {"input_tokens": 100}}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}}
    yield {"type": "message_stop"}


def responses(text, call, cut):
    yield {"type": "response.created", "response": {"id": "r"}}
    if not call:
        item = {"type": "message", "id": f"msg_{time.time_ns()}", "role": "assistant", "content": []}
        yield {"type": "response.output_item.added", "output_index": 0, "item": item}
        yield {"type": "response.output_text.delta", "item_id": item["id"], "output_index": 0, "delta": text}
        item = {**item, "content": [{"type": "output_text", "text": text}]}
    elif call["name"] == "tool_search":
        item = {"type": "tool_search_call", "call_id": call["id"], "execution": "client", "arguments": call["input"]}
    elif isinstance(call["input"], str):
        item = {"type": "custom_tool_call", "call_id": call["id"], "name": call["name"], "input": call["input"]}
    else:
        item = {"type": "function_call", "call_id": call["id"], "name": call["name"]}
        item |= {"arguments": json.dumps(call["input"]), "namespace": call["namespace"]}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    response = {"id": "r", "usage": {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}}
    if cut:
        response["incomplete_details"] = {"reason": "max_output_tokens"}
    yield {"type": "response.incomplete" if cut else "response.completed", "response": response}


APIS = {
    "/chat/completions": chat_completions,
    ":streamGenerateContent": generate_content,
    "/messages": messages,
    "/responses": responses,
}


def offered_tools(tools, namespace=None):
    for tool in tools:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            yield from offered_tools(inner, tool.get("name"))
        else:
            yield tool.get("function", tool).get("name", tool.get("type", "")), namespace


def outcome_lines(request, word):
    """For the comments of the last batch that the model was shown."""
    batch = json.dumps(request).rpartition("# Review batch ")[2]
    ids = dict.fromkeys(re.findall(r"\\n## Comment ([\w-]+)", batch))
    return "Done.\n\n**COMMENT OUTCOMES**\n" + "".join(f"- {id} | {word} | Did as asked.\n" for id in ids)


class Model(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = next((api for end, api in APIS.items() if self.path.partition("?")[0].endswith(end)), None)
        if api is None:
            self.fail(404)
            return
        step = self.next_step(request)
        if "status" in step:
            self.fail(step["status"])
            return
        if "hang" in step:
            time.sleep(600)
        call = None
        if "tool" in step:
            # Each agent puts its own prefix on an MCP server's tools.
            tools = sorted(offered_tools(request["tools"]), key=lambda tool: tool[0] != step["tool"])
            unlisted = (step["tool"], step.get("namespace"))
            name, namespace = next((tool for tool in tools if tool[0].endswith(step["tool"])), unlisted)
            call = {"id": f"call_{time.time_ns()}", "name": name, "namespace": namespace, "input": step["input"]}
        text = outcome_lines(request, step["outcomes"]) if "outcomes" in step else step.get("say", "")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(text, call, step.get("cut")):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def next_step(self, request):
        # Side requests, such as for a title, carry no tools or ask for a schema.
        schemas = [request.get(key) or {} for key in ("text", "output_config")]
        if not any(offered_tools(request.get("tools") or [])) or any("format" in schema for schema in schemas):
            return {"say": "Review"}
        log = self.server.folder / "requests.jsonl"
        with log.open("a") as file:
            file.write(json.dumps(request) + "\n")
        script = json.loads((self.server.folder / "script.json").read_text())
        number = log.read_text().count("\n") - script["first"]
        return script["steps"][min(number, len(script["steps"])) - 1]

    def fail(self, status):
        kind = {401: "authentication_error", 429: "rate_limit_error"}.get(status, "not_found_error")
        body = json.dumps(
            {"type": "error", "error": {"type": kind, "code": status, "message": self.responses[status][0]}}
        )
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.folder = Path(sys.argv[1])
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.call(sys.argv[2:]))
