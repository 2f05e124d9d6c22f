"""The hook process. An agent waits for it on every edit, so it imports next to nothing.

It hands the event to a running `wm serve` over a local socket. If none answers, it imports wm and
runs the same code itself.
"""

import _socket
import os
import sys

TIME_LIMIT_SECONDS = 8
ANSWERED = b"+"
DATA_VARIABLE = "WORLD_MODEL_DB_PATH"
# A server answers only for a hook that agrees with it on these.
_SHARED_VARIABLES = (DATA_VARIABLE, "WORLD_MODEL_DEBUG", "HOME", "XDG_CONFIG_HOME")
# Run as `python -c`: were this file gone, a script would exit with 2, which blocks every edit.
BOOTSTRAP = "import sys; sys.path.append(sys.argv.pop(1)); import wm_hook; wm_hook.main()"


def runtime_folder() -> str | None:
    """This user's folder for sockets, if it is there and is theirs alone."""
    if sys.platform == "win32":
        return None
    # Not TMPDIR: clients give servers and hooks different variables, and socket paths are short.
    folder = f"/tmp/wm-{os.getuid()}"
    try:
        if not os.path.lexists(folder):
            os.mkdir(folder, 0o700)
        status = os.lstat(folder)
    except OSError:
        return None
    return folder if status.st_uid == os.getuid() and status.st_mode & 0o170077 == 0o40000 else None


def socket_prefix(folder: str) -> str:
    status = os.stat(folder)
    return f"{status.st_dev:x}.{status.st_ino:x}-"


def identity() -> bytes:
    variables = (os.environ.get(name, "") for name in _SHARED_VARIABLES)
    return os.fsencode("\n".join((os.path.dirname(sys.executable), __file__, *variables)))


def _sockets(project_folder: str) -> list[str]:
    """Servers of this folder, then of each one above it."""
    runtime = runtime_folder()
    names = os.listdir(runtime) if runtime else []
    folder, found = project_folder, []
    while names and os.path.isdir(folder):
        prefix = socket_prefix(folder)
        found += [f"{runtime}/{name}" for name in names if name.startswith(prefix)]
        if folder == os.path.dirname(folder):
            break
        folder = os.path.dirname(folder)
    return found


def _ask(address: str, request: bytes) -> bytes:
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(TIME_LIMIT_SECONDS + 1)
        connection.connect(address)
        connection.sendall(request)
        connection.shutdown(_socket.SHUT_WR)
        return b"".join(iter(lambda: connection.recv(65536), b""))
    except OSError:
        return b""
    finally:
        connection.close()


def _is_idle(payload: bytes) -> bool:
    """Claude Code reports every batch of tool calls, and only a rejection in one matters."""
    keys = (b'"hook_event_name":"PostToolBatch"', b'"hook_event_name": "PostToolBatch"')
    return any(key in payload for key in keys) and b"want to proceed" not in payload


def run(client: str, folder: str) -> None:
    payload = sys.stdin.buffer.read()
    if _is_idle(payload):
        os._exit(0)
    request = b"\0".join((identity(), os.fsencode(client), os.fsencode(folder), payload))
    for address in _sockets(folder):
        answer = _ask(address, request)
        if answer.startswith(ANSWERED):
            sys.stdout.buffer.write(answer[1:])
            break
    else:
        if sys.flags.no_site:
            import site

            site.main()
        from wm.hook.handling import answer_alone

        sys.stdout.buffer.write(answer_alone(client, folder, payload))
    sys.stdout.flush()
    os._exit(0)  # a check that ran out of time may still be running


def main() -> None:
    """Arguments: the client, the variable that names its project folder, and any data folder."""
    client, folder_variable, *data = sys.argv[1:]
    if data:
        os.environ[DATA_VARIABLE] = data[0]
    run(client, os.environ.get(folder_variable) or os.getcwd())
