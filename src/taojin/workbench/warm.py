"""One process per `dvc repro` that imports everything once, and forks for each stage.

DVC starts a command for each stage, and the imports would take longer than most stages do. So that command only
hands its terminal to a fork of the warm process, and waits. Each process ends with the one that it works for: the
warm process and the command with DVC, and the fork with the command.
"""

import contextlib
import gc
import os
import pickle
import select
import shutil
import signal
import socket
import socketserver
import stat
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

import psutil

from taojin.errors import TaojinError
from taojin.hashing import PACKAGE, hash_values

_STAGE = "DVC_STAGE"  # DVC sets it for each command
_TERMINAL = (0, 1, 2)
_GROUP_SIGNALS = (signal.SIGINT, signal.SIGHUP, signal.SIGTERM)  # what DVC and all its children get together
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 5
_MESSAGE_BYTES = 1 << 16

type Stage = Callable[[str], None]


def run_warm(run: Stage, name: str, warm_up: Iterator[None]) -> None:
    """Call `run(name)` in a fork of the warm process, or right here where there can be none.

    `warm_up` takes one step before the first fork, and another after each, while that stage runs.
    """
    dvc = _calling_dvc()
    connection = _connect(dvc, run, warm_up) if dvc else None
    if dvc is None or connection is None:
        return run(name)
    with connection:
        if error := _wait_for(connection, name, dvc):
            raise error
    return None


def _calling_dvc() -> psutil.Process | None:
    if sys.platform == "linux" and _STAGE in os.environ:  # other systems' libraries do not survive a fork
        with contextlib.suppress(psutil.Error, StopIteration):
            parents = psutil.Process().parents()
            caller = next(parent for parent in parents if parent.environ().get(_STAGE) != os.environ[_STAGE])
            return caller if "dvc" in (Path(word).name for word in caller.cmdline()) else None
    return None


def _is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _identity(dvc: psutil.Process) -> str:
    """All that a warm process holds from its start. A change in any of it, such as an edit, starts another."""
    source = [path for path in PACKAGE.rglob("*") if "__pycache__" not in path.parts and path.is_file()]
    installed = [path for path in map(Path, sys.path) if path.name.endswith("-packages") and path.exists()]
    changed = {str(path): path.stat().st_ctime_ns for path in (*source, *installed)}
    environment = {key: value for key, value in os.environ.items() if key != _STAGE}
    setting = str(Path.cwd()), sys.executable, environment, psutil.Process().cpu_affinity(), os.nice(0)
    return hash_values(dvc.pid, dvc.create_time(), setting, changed)


def _connect(dvc: psutil.Process, run: Stage, warm_up: Iterator[None]) -> socket.socket | None:
    """None if there is no private place for a socket, or the warm process was killed."""
    try:
        address = Path(tempfile.gettempdir(), f"taojin-{_identity(dvc)[:16]}", "socket")
        if not address.parent.exists():
            address.parent.mkdir(mode=stat.S_IRWXU)
            _start(address, dvc, run, warm_up)
        folder = address.parent.lstat()
        if (folder.st_uid, folder.st_mode & ~stat.S_ISGID) != (os.getuid(), stat.S_IFDIR | stat.S_IRWXU):
            return None
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
            connection.connect(str(address))
            return connection.dup()
    except OSError:
        return None


def _wait_for(connection: socket.socket, name: str, dvc: psutil.Process) -> BaseException | None:
    """What the stage raised."""
    try:
        socket.send_fds(connection, [pickle.dumps((name, os.environ[_STAGE]))], _TERMINAL)
        while not select.select([connection], [], [], _POLL_SECONDS)[0]:
            if not _is_alive(dvc):
                raise TaojinError(f"DVC was killed, so {name} stopped. Run again to go on from the finished shards.")
        return pickle.loads(connection.recv(_MESSAGE_BYTES))
    except EOFError, ConnectionError:
        return TaojinError(
            f"The process that ran {name} died, most often for lack of memory. "
            "Run again to go on from the finished shards."
        )
    except BaseException:
        # This tells the fork to end. Its side closes when it and its workers have.
        connection.shutdown(socket.SHUT_WR)
        select.select([connection], [], [], _GRACE_SECONDS)
        raise


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    socket_type, timeout = socket.SOCK_SEQPACKET, _POLL_SECONDS

    def __init__(self, address: Path, run: Stage, warm_up: Iterator[None]) -> None:
        super().__init__(str(address), socketserver.BaseRequestHandler)
        self._run, self._warm_up = run, warm_up
        self._usual_handlers = {number: signal.getsignal(number) for number in (*_GROUP_SIGNALS, signal.SIGALRM)}

    def warm_further(self) -> None:
        with contextlib.suppress(Exception):  # the stage will meet the same fault, and it has a terminal to tell
            next(self._warm_up)
        gc.freeze()  # a collection in a fork would copy every page that it looks at

    def process_request(self, request: Any, client_address: Any) -> None:
        super().process_request(request, client_address)
        self.warm_further()

    def finish_request(self, request: Any, client_address: Any) -> None:
        """In the fork."""
        self.socket.close()
        for number, handler in self._usual_handlers.items():
            signal.signal(number, handler)
        message, descriptors, *_ = socket.recv_fds(request, _MESSAGE_BYTES, len(_TERMINAL))
        name, os.environ[_STAGE] = pickle.loads(message)
        for descriptor, standard in zip(descriptors, _TERMINAL, strict=True):
            os.dup2(descriptor, standard)
            os.close(descriptor)
        threading.Thread(target=_exit_when_closed, args=(request,), daemon=True).start()
        request.send(pickle.dumps(_outcome(self._run, name)))


def _start(address: Path, dvc: psutil.Process, run: Stage, warm_up: Iterator[None]) -> None:
    """The socket listens before the fork, so the first stage need not wait for it to appear."""
    try:
        with _Server(address, run, warm_up) as server:
            if os.fork() == 0:
                _serve(server, address, dvc)
    except OSError:
        shutil.rmtree(address.parent)
        raise


def _serve(server: _Server, address: Path, dvc: psutil.Process) -> NoReturn:
    def end_with_dvc(*_: object) -> None:
        if not _is_alive(dvc):
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise SystemExit

    try:
        for number in _GROUP_SIGNALS:  # DVC decides whether they end the run, and then we can still tidy up
            signal.signal(number, signal.SIG_IGN)
        # A timer also interrupts a slow import, and unlike a thread it is safe to fork with.
        signal.signal(signal.SIGALRM, end_with_dvc)
        signal.setitimer(signal.ITIMER_REAL, _POLL_SECONDS, _POLL_SECONDS)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in _TERMINAL:  # whoever reads DVC's output must not wait for us
            os.dup2(nowhere, standard)
        server.warm_further()
        while _is_alive(dvc):
            server.handle_request()
    finally:
        shutil.rmtree(address.parent, ignore_errors=True)
        os._exit(0)


def _outcome(run: Stage, name: str) -> BaseException | None:
    """What the command is to raise, so that it ends as if it had run the stage itself."""
    try:
        run(name)
        sys.stdout.flush()
    except (TaojinError, OSError, KeyboardInterrupt) as error:
        return error
    except BaseException:
        traceback.print_exc()
        return SystemExit(1)
    return None


def _exit_when_closed(connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        connection.recv(1)
    os._exit(1)
