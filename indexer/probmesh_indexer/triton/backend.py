"""The `model.py` of every probmesh model on Triton.

It passes texts to a process that runs the indexer, which so needs neither Triton's Python nor its NumPy.
PROBMESH_PYTHON is the command for a Python that has probmesh.
"""

import json
import os
import shlex
import signal
import subprocess
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as triton

OUTPUTS = ("terms", "error", "model")


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        folder = Path(arguments["model_repository"], arguments["model_version"])
        python = shlex.split(os.environ.get("PROBMESH_PYTHON", "python3"))
        self._command = [*python, "-P", "-m", "probmesh_indexer.triton.worker", str(folder)]
        self._environment = os.environ | {"CUDA_VISIBLE_DEVICES": _device(arguments)}
        # Or a write to a worker that has just died would end this process, and Triton with it.
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
        self._start()

    def execute(self, requests: list[Any]) -> list[Any]:
        """Triton gathers the requests, and leaves it to the model to join them into one batch."""
        batches = list(map(_rows, requests))
        try:
            if self._worker.poll() is not None:
                self._start()
            answers = iter(self._exchange([row for rows in batches for row in rows]))
        except (OSError, ValueError):
            self.finalize()
            error = triton.TritonError("the indexer's process has died", triton.TritonError.UNAVAILABLE)
            return [triton.InferenceResponse(error=error) for _ in requests]
        return [_response(list(islice(answers, len(rows)))) for rows in batches]

    def finalize(self) -> None:
        self._worker.kill()
        self._worker.wait()

    def _start(self) -> None:
        pipe = subprocess.PIPE
        self._worker = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, env=self._environment)
        # The model is ready only once the worker has loaded it.
        self._exchange([])

    def _exchange(self, rows: list[dict[str, Any]]) -> Any:
        assert self._worker.stdin and self._worker.stdout
        self._worker.stdin.write(json.dumps(rows).encode() + b"\n")
        self._worker.stdin.flush()
        if not (line := self._worker.stdout.readline()):
            raise OSError("the indexer's process has ended; the lines above say why")
        return json.loads(line)


def _device(arguments: dict[str, str]) -> str:
    """The GPU that Triton gave this instance, which it counts among those that it can see."""
    if arguments["model_instance_kind"] != "GPU":
        return ""
    number, visible = arguments["model_instance_device_id"], os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[int(number)] if visible else number


def _rows(request: Any) -> list[dict[str, Any]]:
    columns = {tensor.name(): tensor.as_numpy()[:, 0].tolist() for tensor in request.inputs()}
    return [dict(zip(columns, map(_plain, row), strict=True)) for row in zip(*columns.values(), strict=True)]


def _plain(value: object) -> object:
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value


def _response(answers: list[list[str]]) -> Any:
    cells = np.array([[cell.encode() for cell in answer] for answer in answers], dtype=object)
    return triton.InferenceResponse(
        [triton.Tensor(name, cells[:, [place]]) for place, name in enumerate(OUTPUTS)]
    )
