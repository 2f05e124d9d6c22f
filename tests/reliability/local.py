"""A scratch project whose hooks, too, run in this process."""

import json

import wm
from in_process import InProcess
from wm.hook.handling import answer


class Local(InProcess):
    def hook(self, event, session="one", *, raw=None, **payload):
        fields = {"hook_event_name": event, "session_id": session, "cwd": str(self.root), **payload}
        given = json.dumps(fields).encode() if raw is None else raw
        return json.loads(answer(wm.Project, "claude", str(self.root), given) or "{}")
