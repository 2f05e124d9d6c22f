#!/usr/bin/env python3
"""Run the real Codex or Gemini CLI against a scripted stand-in for the model.

    drive_others.py codex|gemini BIN PROJECT HOME CALLS.json

The model makes the calls, each `{"tool", "input"}`, and then ends its turn. Prints one JSON
report: what each call gave back, and the last request, which holds all that the model was told.
"""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from drive_claude import isolate


class Codex:
    """Speaks the Responses API."""

    def __init__(self, program, project, home, url):
        self.command = [program, "exec", "--sandbox", "danger-full-access", "Go."]
        self.variables = {}
        (home / ".codex").mkdir(exist_ok=True)
        config = home / ".codex/config.toml"
        config.write_text(
            'model = "gpt-5.5"\nmodel_provider = "local"\n'
            "[analytics]\nenabled = false\n"  # or it waits for the network before it exits
            f'[model_providers.local]\nname = "local"\nbase_url = "{url}"\n'
            f'[projects.{json.dumps(str(project))}]\ntrust_level = "trusted"\n'
        )
        with config.open("a") as file:  # as the user does in `/hooks`
            for hook in self._hooks(program, project, home):
                file.write(f"[hooks.state.{json.dumps(hook['key'])}]\n")
                file.write(f'trusted_hash = "{hook["currentHash"]}"\n')

    def _hooks(self, program, project, home):
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "t", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(project)]}},
        ]  # fmt: skip
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        variables = {"PATH": os.environ["PATH"], "HOME": str(home)}
        with subprocess.Popen([program, "app-server"], cwd=project, env=variables, **pipes) as app:
            print(*map(json.dumps, messages), sep="\n", file=app.stdin, flush=True)
            answer = next(x for x in map(json.loads, app.stdout) if x.get("id") == 2)
        return answer["result"]["data"][0]["hooks"]

    def stream(self, call, number):
        text = {"type": "output_text", "text": "Done."}
        item = {"type": "message", "role": "assistant", "content": [text]}
        if call and isinstance(call["input"], str):
            item = {"type": "custom_tool_call", "input": call["input"]}
        elif call:
            item = {"type": "function_call", "arguments": json.dumps(call["input"])}
        if call:
            namespace, _, name = call["tool"].rpartition(".")
            item |= {"name": name, "namespace": namespace or None, "call_id": f"call_{number}"}
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"response_{number}"}},
        ]

    def results(self, request):
        return [x["output"] for x in request["input"] if x.get("type", "").endswith("call_output")]


class Gemini:
    """Speaks the Gemini API."""

    def __init__(self, program, project, home, url):
        self.command = [program, "--yolo", "--model", "gemini-2.5-pro", "--prompt", "Go."]
        self.variables = {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        (home / ".gemini").mkdir(exist_ok=True)
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        (home / ".gemini/trustedFolders.json").write_text(
            json.dumps({str(project): "TRUST_FOLDER"})
        )

    def stream(self, call, number):
        part = {"text": "Done."}
        if call:
            part = {"functionCall": {"name": call["tool"], "args": call["input"]}}
        content = {"role": "model", "parts": [part]}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]

    def results(self, request):
        parts = [part for content in request["contents"] for part in content["parts"]]
        return [
            part["functionResponse"]["response"] for part in parts if "functionResponse" in part
        ]


def drive(kind, program, project, home, calls):
    requests = []

    class Model(BaseHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            call = None
            if request.get("tools"):
                requests.append(request)
                call = calls.pop(0) if calls else None
            events = client.stream(call, len(requests))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write("".join(f"data: {json.dumps(x)}\n\n" for x in events).encode())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    client = kind(program, project, home, f"http://127.0.0.1:{server.server_port}")
    done = subprocess.run(
        client.command,
        cwd=project,
        env={"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", **client.variables},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    return {
        "exit_code": done.returncode,
        "stderr": done.stderr,
        "results": [json.dumps(x) for x in client.results(requests[-1])] if requests else [],
        "told": json.dumps(requests[-1:]),
    }


if __name__ == "__main__":
    if not isolate():
        sys.exit("This system allows no network namespace, and the client would go online.")
    name, program, project, home, script = sys.argv[1:6]
    kind = {"codex": Codex, "gemini": Gemini}[name]
    report = drive(kind, program, Path(project), Path(home), json.loads(Path(script).read_text()))
    print(json.dumps(report, indent=1))
