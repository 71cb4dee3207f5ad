"""usage: scripted_client.py HOST CLIENT PROJECT HOME PROMPT [FLAG...] < steps.json > requests.json

Runs a real agent client against a stand-in for its model, which plays the given steps: each is
{"tool": NAME, "input": ARGUMENTS} or {"text": WORDS}. Prints the requests that the model received.
The caller provides a network namespace; the client gets an empty environment and the given HOME.
"""

import json
import os
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

INPUT_TOKENS, OUTPUT_TOKENS = 1100, 20


def new_id():
    return uuid.uuid4().hex


class Codex:
    """Speaks OpenAI's Responses API."""

    def start(self, url, project, home, prompt):
        settings = [
            'model="gpt-5.5"',
            'model_provider="scripted"',
            "mcp_optional_startup_grace_ms=60000",  # or a slow machine's first turn goes without the servers
            f'model_providers.scripted={{name="scripted",base_url="{url}/v1",wire_api="responses"}}',
        ]
        top = next(folder for folder in (project, *project.parents) if (folder / ".git").exists())
        (home / ".codex").mkdir(exist_ok=True)
        with (home / ".codex/config.toml").open("a") as file:
            if not file.tell():
                file.write(f'[projects."{top}"]\ntrust_level = "trusted"\n')
        flags = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
        return ["exec", *flags, *(f"--config={each}" for each in settings), prompt], {}

    def chunks(self, step):
        if "text" in step:
            content = [{"type": "output_text", "text": step["text"]}]
            item = {"type": "message", "role": "assistant", "content": content}
        elif isinstance(step["input"], str):
            item = {
                "type": "custom_tool_call",
                "call_id": new_id(),
                "name": step["tool"],
                "input": step["input"],
            }
        else:
            namespace, _, name = step["tool"].rpartition(".")
            item = {
                "type": "function_call",
                "call_id": new_id(),
                "namespace": namespace or None,
                "name": name,
            }
            item["arguments"] = json.dumps(step["input"])
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": new_id(), "usage": usage}},
        ]


class Gemini:
    """Speaks the Gemini API."""

    def start(self, url, project, home, prompt):
        (home / ".gemini").mkdir(exist_ok=True)
        settings = home / ".gemini/settings.json"
        present = json.loads(settings.read_text()) if settings.exists() else {}
        settings.write_text(json.dumps(present | {"security": {"auth": {"selectedType": "gemini-api-key"}}}))
        (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(project): "TRUST_FOLDER"}))
        environment = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "placeholder"}
        return ["--yolo", "--model", "gemini-2.5-pro", "--prompt", prompt], environment

    def chunks(self, step):
        part = step if "text" in step else {"functionCall": {"name": step["tool"], "args": step["input"]}}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
        return [{"candidates": [candidate], "usageMetadata": usage}]


class CopilotCli:
    """Speaks OpenAI's Chat Completions API."""

    def start(self, url, project, home, prompt):
        environment = {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_OFFLINE": "true",
            "COPILOT_ALLOW_ALL": "true",
        }
        return ["--prompt", prompt], environment

    def chunks(self, step):
        if "text" in step:
            delta, reason = {"content": step["text"]}, "stop"
        else:
            function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
            call = {"index": 0, "id": new_id(), "type": "function", "function": function}
            delta, reason = {"tool_calls": [call]}, "tool_calls"
        choice = {"index": 0, "delta": {"role": "assistant"} | delta, "finish_reason": reason}
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        return [{"id": new_id(), "object": "chat.completion.chunk", "choices": [choice], "usage": usage}]


HOSTS = {"codex": Codex(), "gemini": Gemini(), "copilot_cli": CopilotCli()}


def serve(host, steps, requests):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            is_a_turn = bool(request.get("tools"))  # the others are the client's own errands
            if is_a_turn:
                requests.append(request)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for chunk in host.chunks(steps.pop(0) if is_a_turn and steps else {"text": "Done."}):
                self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def main():
    name, client, project, home, prompt, *flags = sys.argv[1:]
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    host, requests = HOSTS[name], []
    Path(home).mkdir(parents=True, exist_ok=True)
    url = serve(host, json.load(sys.stdin), requests)
    arguments, environment = host.start(url, Path(project), Path(home), prompt)
    done = subprocess.run(
        [client, *arguments, *flags],
        cwd=project,
        env={"PATH": os.environ["PATH"], "HOME": home} | environment,
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        timeout=120,
    )
    json.dump(requests, sys.stdout)
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())
