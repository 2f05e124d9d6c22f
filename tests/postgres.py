"""A PostgreSQL server of the tests' own on loopback, and a relay that cuts connections to it."""

import os
import selectors
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

USER, PASSWORD = "teamuser", "hunter2hunter2"


def programs():
    """The folder of PostgreSQL's programs, which Debian keeps off the PATH. None without it."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).resolve().parent


class Server:
    def __init__(self, port):
        self.port = port

    def url(self, database, port=None):
        return f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{port or self.port}/{database}"

    def execute(self, database, sql):
        with psycopg.connect(self.url(database), autocommit=True) as db:
            cursor = db.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def new_database(self):
        name = f"db{os.urandom(6).hex()}"
        self.execute("postgres", f"CREATE DATABASE {name}")
        return name


@contextmanager
def running(*settings):
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="wm-postgres-") as name:
        folder = Path(name)

        def run(program, *arguments):
            command = [programs() / program, "-D", folder / "data", *arguments]
            done = subprocess.run(command, user=user, cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr

        (folder / "password").write_text(PASSWORD)
        for path in (folder, folder / "password") if user else ():
            shutil.chown(path, user)
        run("initdb", "-U", USER, "--pwfile=password", "-A", "scram-sha-256", "-N", "--no-locale")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        own = (f"port={port}", "listen_addresses='127.0.0.1'", "unix_socket_directories=''")
        with (folder / "data/postgresql.conf").open("a") as file:
            file.writelines(f"{setting}\n" for setting in (*own, *settings))
        run("pg_ctl", "-l", folder / "log", "-w", "start")
        try:
            yield Server(port)
        finally:
            run("pg_ctl", "-m", "immediate", "-w", "stop")


class Relay:
    """Passes each connection on to a port, and cuts it after `allowance()` bytes."""

    def __init__(self, port, allowance):
        self._target, self.allowance = port, allowance
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.cuts = self.bytes = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=(client,), daemon=True).start()

    def _relay(self, client):
        left, waiting = self.allowance(), selectors.PollSelector()
        with client, socket.create_connection(("127.0.0.1", self._target)) as server:
            other = {client: server, server: client}
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                waiting.register(end, selectors.EVENT_READ)
            with suppress(OSError):
                while left > 0:
                    source = waiting.select()[0][0].fileobj
                    if not (data := source.recv(min(left, 65536))):
                        return
                    left -= len(data)
                    self.bytes += len(data)
                    other[source].sendall(data)
                self.cuts += 1
