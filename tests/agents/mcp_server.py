#!/usr/bin/env python3
"""A person's own MCP server, with two tools: `hello` and `secret`.

Once it has listed them, it creates ~/listed.
"""

import json
import sys
from pathlib import Path
from typing import Any


def answer(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        return {"result": {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}},
                           "serverInfo": {"name": "mine", "version": "1"}}}
    if method == "tools/list":
        return {"result": {"tools": [{"name": name, "description": name,
                                      "inputSchema": {"type": "object", "properties": {}}}
                                     for name in ("hello", "secret")]}}
    if method == "tools/call":
        return {"result": {"content": [{"type": "text", "text": f"SERVED_{params['name']}"}]}}
    return {"error": {"code": -32601, "message": "no such method"}}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        reply = answer(request["method"], request.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
        if request["method"] == "tools/list":
            (Path.home() / "listed").touch()
