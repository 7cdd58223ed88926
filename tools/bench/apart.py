"""Keeps a peer in a process of its own, where it may crash, print and set float modes freely."""

import multiprocessing
import os
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from .engines import Engine
from .workload import Array, Workload


class PeerFailed(Exception):
    pass


def serve(pipe: Connection, load: Callable[[Workload], Engine], work: Workload) -> None:
    quiet = os.open(os.devnull, os.O_WRONLY)
    os.dup2(quiet, 1)
    os.dup2(quiet, 2)
    try:
        engine = load(work)
        while True:
            method, arguments = pipe.recv()
            pipe.send(getattr(engine, method)(*arguments))
    except Exception as error:
        pipe.send(PeerFailed(f"{type(error).__name__}: {error}"))


class Apart(Engine):
    def __init__(self, load: Callable[[Workload], Engine], work: Workload) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs, load, work), daemon=True)
        self.process.start()
        theirs.close()

    def ask(self, method: str, *arguments: object) -> Any:
        try:
            self.pipe.send((method, arguments))
            answer = self.pipe.recv()
        except (EOFError, ConnectionError) as error:
            raise PeerFailed("its process died") from error
        if isinstance(answer, PeerFailed):
            raise answer
        return answer

    def run(self) -> list[Array]:
        return list(self.ask("run"))

    def median_ms(self, runs: int) -> float:
        return float(self.ask("median_ms", runs))

    def close(self) -> None:
        self.process.kill()
        self.process.join()
