"""One line of a transcript as rows. No two hosts use the same `type`, so that tells the format."""

import json

from .event import ASKED, BILLED, CALLED, PUSHED, SAID, Row
from .payload import Payload, decoded, items, member, number, text
from .prompts import own_words

_CLAUDE_CONTEXT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_CLAUDE_NOT_SPOKEN = ("isCompactSummary", "isMeta", "isApiErrorMessage", "isVisibleInTranscriptOnly")


def rows_of(line: Payload) -> list[Row]:
    reader = _READERS.get(text(line, "type", "role"))  # Cursor's are Claude Code's, with a role for a type
    rows = [row for row in reader(line) if row.text or row.kind == BILLED] if reader else []
    for row in rows:
        row.at = text(line, "timestamp")
    return rows


def _claude_assistant(line: Payload) -> list[Row]:
    message = line.get("message")
    if any(map(line.get, _CLAUDE_NOT_SPOKEN)) or text(message, "model") == "<synthetic>":
        return []
    rows = [Row(SAID, _words(member(message, "content")), id=text(line, "uuid"))]
    for block in items(message, "content"):
        if text(block, "type") == "tool_use":
            rows.append(_called(text(block, "name"), member(block, "input"), text(block, "id")))
    return rows + _billed(text(message, "id"), member(message, "usage"), _CLAUDE_CONTEXT, ("output_tokens",))


def _user(line: Payload) -> list[Row]:
    if "message" not in line:
        return _gemini_user(line)
    is_from_the_host = text(line.get("origin"), "kind") not in ("", "human")
    if is_from_the_host or line.get("isSidechain") or any(map(line.get, _CLAUDE_NOT_SPOKEN)):
        return []
    return [Row(ASKED, own_words(_words(member(line, "message", "content"))), id=text(line, "uuid"))]


def _claude_attachment(line: Payload) -> list[Row]:
    attachment = line.get("attachment")
    if text(attachment, "type") != "hook_additional_context":
        return []
    return [
        Row(PUSHED, each, id=text(line, "uuid"))
        for each in items(attachment, "content")
        if isinstance(each, str)
    ]


def _copilot_assistant(line: Payload) -> list[Row]:
    return [Row(SAID, text(line.get("data"), "content"), id=text(line, "id"))]


def _copilot_user(line: Payload) -> list[Row]:
    is_to_a_subagent = "agentId" in line
    return (
        []
        if is_to_a_subagent
        else [Row(ASKED, own_words(text(line.get("data"), "content")), id=text(line, "id"))]
    )


def _copilot_call(line: Payload) -> list[Row]:
    call = line.get("data")
    return [_called(text(call, "toolName"), member(call, "arguments"), text(call, "toolCallId"))]


def _copilot_hook(line: Payload) -> list[Row]:
    return [Row(PUSHED, text(member(line, "data", "output"), "additionalContext"), id=text(line, "id"))]


def _copilot_usage(line: Payload) -> list[Row]:
    return _billed(text(line, "id"), member(line, "data", "usage"), ("inputTokens",), ("outputTokens",))


def _codex_item(line: Payload) -> list[Row]:
    item = line.get("payload")
    if text(item, "type") in ("function_call", "custom_tool_call"):
        name = "__".join(filter(None, (text(item, "namespace").rstrip("_"), text(item, "name"))))
        return [_called(name, text(item, "arguments", "input"), text(item, "call_id"))]
    role, words = text(item, "role"), _words(member(item, "content"))
    origins = items(member(item, "internal_chat_message_metadata_passthrough"), "content_item_kinds")
    if role == "assistant" and not member(line, "metadata", "compaction_output"):
        return [Row(SAID, words, id=text(item, "id"))]
    if role == "user" and (not origins or "user.text" in origins):
        return [Row(ASKED, own_words(words), id=text(item, "id"))]
    if role == "developer" and (not origins or "hooks.additional_context" in origins):
        return [Row(PUSHED, words, id=text(item, "id"))]
    return []


def _codex_usage(line: Payload) -> list[Row]:
    record = line.get("payload")
    return _billed(
        text(record, "response_id"), member(record, "usage"), ("input_tokens",), ("output_tokens",)
    )


def _gemini_model(line: Payload) -> list[Row]:
    rows = [Row(SAID, _words(line.get("content")), id=text(line, "id"))]
    rows += [
        _called(text(call, "name"), member(call, "args"), text(call, "id"))
        for call in items(line, "toolCalls")
    ]
    return rows + _billed(text(line, "id"), line.get("tokens"), ("input",), ("output", "thoughts"))


def _gemini_user(line: Payload) -> list[Row]:
    """A hook's text is in a tag, around a prompt or after a tool's result."""
    prompt = _words(line.get("content"))
    results = (
        text(member(part, "functionResponse", "response"), "output") for part in items(line, "content")
    )
    tagged = prompt.split("<hook_context>")[1:]
    tagged += [
        result.rpartition("<hook_context>")[2] for result in results if result.endswith("</hook_context>")
    ]
    pushes = (
        each.partition("</hook_context>")[0].replace("&lt;", "<").replace("&gt;", ">") for each in tagged
    )
    rows = [Row(PUSHED, push, id=text(line, "id")) for push in pushes]
    return [Row(ASKED, own_words(prompt), id=text(line, "id")), *rows]


def _words(content: object) -> str:
    """Of a string, or of the text blocks in a list: not thinking, images or tool results."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    spoken = (
        block
        for block in content
        if text(block, "type") in ("", "text", "input_text", "output_text") and not member(block, "thought")
    )
    return "\n".join(filter(None, (text(block, "text") for block in spoken)))


def _called(tool: str, arguments: object, call: str) -> Row:
    return Row(CALLED, f"{tool} {json.dumps(decoded(arguments), ensure_ascii=False)}", id=call)


def _billed(request: str, usage: object, context: tuple[str, ...], output: tuple[str, ...]) -> list[Row]:
    row = Row(BILLED, id=request)
    row.context_tokens = sum(number(usage, key) or 0 for key in context)
    row.output_tokens = sum(number(usage, key) or 0 for key in output)
    return [row] if row.context_tokens or row.output_tokens else []


_READERS = {
    "assistant": _claude_assistant,
    "user": _user,
    "attachment": _claude_attachment,
    "assistant.message": _copilot_assistant,
    "user.message": _copilot_user,
    "tool.execution_start": _copilot_call,
    "hook.end": _copilot_hook,
    "session.usage_record": _copilot_usage,
    "response_item": _codex_item,
    "token_usage_record": _codex_usage,
    "gemini": _gemini_model,
}
