"""An agent's messages, tool calls and cost, collected from its stream of updates."""

from typing import Any, Literal

from msgspec import Struct

from review_lsp.agents.audience import Progress


class Message(Struct):
    role: Literal["user", "agent"]
    pieces: list[str]

    @property
    def text(self) -> str:
        return "".join(self.pieces)


class Transcript:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.tool_calls: dict[str, dict[str, Any]] = {}
        self.cost: float | None = None  # the agent's running total
        self.currency = "USD"
        self._open: object = None  # the role and id of the last message, if it can still be continued

    def add(self, update: dict[str, Any]) -> Progress | None:
        match update:
            case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}}:
                self._continue("agent", update.get("messageId"), text)
                return Progress("text", text)
            case {"sessionUpdate": "user_message_chunk", "content": {"text": str(text)}}:
                self._continue("user", update.get("messageId"), text)
            case {"sessionUpdate": "agent_thought_chunk", "content": {"text": str(text)}}:
                return Progress("thought", text)
            case {"sessionUpdate": "tool_call" | "tool_call_update", "toolCallId": str(call)}:
                if call not in self.tool_calls:
                    self._open = None
                tool = self.merge_tool_call(update)
                # Until its arguments have streamed in, a call has only a placeholder title.
                if tool.get("rawInput") != {} and tool.get("title") != tool.get("shown"):
                    tool["shown"] = tool["title"]
                    return Progress("tool", str(tool["title"]))
            case {"sessionUpdate": "usage_update", "cost": {"amount": int(cost) | float(cost), "currency": str(unit)}}:
                self.cost, self.currency = cost, unit
        return None

    def merge_tool_call(self, update: dict[str, Any]) -> dict[str, Any]:
        """The whole call: an update, like a permission request, names only what changed."""
        call = self.tool_calls.setdefault(update.get("toolCallId", ""), {})
        call.update((key, value) for key, value in update.items() if value is not None and key != "rawOutput")
        return call

    def start_turn(self, prompt: str) -> None:
        self.messages.append(Message("user", [prompt]))
        self.tool_calls.clear()
        self._open = None

    def said_since(self, index: int) -> str:
        return "\n\n".join(message.text for message in self.messages[index:] if message.role == "agent")

    def answer_to(self, words: str, *, until: str) -> str | None:
        """What the agent said from the prompt that holds `words` (if any) to the next that holds `until`."""
        said: list[str] | None = None
        for message in self.messages:
            if said is None:
                said = [] if message.role == "user" and words in message.text else None
            elif message.role == "agent":
                said.append(message.text)
            elif until in message.text:
                break
        return None if said is None else "\n\n".join(said)

    def _continue(self, role: Literal["user", "agent"], message_id: object, text: str) -> None:
        if self._open != (role, message_id):
            self._open = (role, message_id)
            self.messages.append(Message(role, []))
        self.messages[-1].pieces.append(text)


def tokens_of(response: dict[str, Any]) -> int:
    match response:
        case {"usage": {"totalTokens": int(total)}}:
            return total
        case {"_meta": {"quota": {"token_count": {"input_tokens": int(read), "output_tokens": int(written)}}}}:
            return read + written
    return 0
