"""An indexer that runs on one or more Triton servers."""

import os
import random
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import grpc
import msgspec
import numpy as np
from tritonclient.grpc import InferenceServerClient, InferenceServerException, InferInput
from tritonclient.utils import np_to_triton_dtype

from probmesh.errors import ModelError, Outage
from probmesh.files import reading
from probmesh.iteration import batches
from probmesh.patience import patiently, seconds_in
from probmesh.vocabulary import Vocabulary
from probmesh_indexer.indexer import Model, Prediction, Text
from probmesh_indexer.served.description import Description

_SERVER = r"(?:[\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}"
_URL = re.compile(rf"triton(?P<tls>s?)://(?P<servers>{_SERVER}(?:,{_SERVER})*)/(?P<name>[\w.-]+)/?", re.ASCII)
_BATCH = 32
_IN_FLIGHT_PER_SERVER = 4
_FIRST_CONTACT_S = 20
_LATEST_YEAR = 9999
_PASSING = {
    str(getattr(grpc.StatusCode, name))
    for name in ("UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED", "CANCELLED", "INTERNAL", "UNKNOWN")
}
_CHANNEL = [("grpc.max_receive_message_length", 1 << 28), ("grpc.max_reconnect_backoff_ms", 2000)]
_TERMS = msgspec.json.Decoder(Prediction)

Answer = tuple[bytes, bytes, bytes]
Flags = dict[str, bool]


class _Server:
    def __init__(self, address: str, name: str, tls: bool) -> None:
        self.place, self._name = f"{name} on Triton at {address}", name
        authority = os.environ.get("PROBMESH_TRITON_CA_FILE") if tls else None
        with reading(authority):
            credentials = grpc.ssl_channel_credentials(Path(authority).read_bytes() if authority else None)
        self._client = InferenceServerClient(
            address, creds=credentials if tls else None, channel_args=_CHANNEL
        )

    def ask(self, texts: Sequence[Text], flags: Flags, timeout: float) -> list[Answer]:
        try:
            result = self._client.infer(self._name, _inputs(texts, flags), client_timeout=timeout)
        except InferenceServerException as error:
            kind = Outage if error.status() in _PASSING else ModelError
            raise kind(f"no answer from {self.place}: {error.message()}") from None
        columns = [result.as_numpy(name) for name in ("terms", "error", "model")]
        if any(column is None or column.shape != (len(texts), 1) for column in columns):
            raise ModelError(f"{self.place} is not a model that `mesh-model triton build` made")
        return list(zip(*(column[:, 0] for column in columns), strict=True))


class TritonIndexer:
    def __init__(self, url: str, *, complete: bool, is_first_contact: bool) -> None:
        if not (parts := _URL.fullmatch(url)):
            raise ModelError(
                "a model on Triton is named as triton://HOST:PORT/NAME, with commas between servers"
            )
        self._servers = [
            _Server(own, parts["name"], bool(parts["tls"])) for own in parts["servers"].split(",")
        ]
        # Each worker process then favours another server.
        random.shuffle(self._servers)
        self._complete, self._timeout = complete, seconds_in("PROBMESH_TRITON_TIMEOUT", 300)
        self._pool = ThreadPoolExecutor(_IN_FLIGHT_PER_SERVER * len(self._servers))
        # A wrong address should show at once, and an outage in mid-run be waited out.
        contact = partial(self._ask_any, 0, [Text("")], min(self._timeout, _FIRST_CONTACT_S))
        [(_, _, self._identity)] = (contact() if is_first_contact else patiently(contact))[1]
        self.description = msgspec.json.decode(self._identity, type=Description)

    def predict(self, texts: Sequence[Text]) -> list[Prediction]:
        found = self._pool.map(self._predict_batch, range(len(texts)), batches(texts, _BATCH))
        return [terms for batch in found for terms in batch]

    def term_figures(self) -> str:
        _, [(table, _, _)] = patiently(partial(self._ask_any, 0, [Text("")], self._timeout, figures=True))
        return table.decode()

    def _predict_batch(self, turn: int, texts: Sequence[Text]) -> list[Prediction]:
        server, answers = patiently(partial(self._ask_any, turn, texts, self._timeout))
        for _, error, identity in answers:
            if identity != self._identity:
                raise ModelError(f"{server.place} is another model than this run began with")
            if error:
                raise ValueError(error.decode())
        return [_TERMS.decode(terms) for terms, _, _ in answers]

    def _ask_any(
        self, turn: int, texts: Sequence[Text], timeout: float, **flags: bool
    ) -> tuple[_Server, list[Answer]]:
        """The server whose turn it is, or else the next that answers."""
        outages = []
        for step in range(len(self._servers)):
            server = self._servers[(turn + step) % len(self._servers)]
            try:
                return server, server.ask(texts, {"complete": self._complete, **flags}, timeout)
            except Outage as outage:
                outages.append(str(outage))
        raise Outage("; ".join(outages))


def _inputs(texts: Sequence[Text], flags: Flags) -> list[Any]:
    titles, abstracts = zip(*(text.passages for text in texts), strict=True)
    strings = {
        "title": titles,
        "abstract": abstracts,
        "journal_id": [text.journal_id[:100] for text in texts],
    }
    years = {"year": [t.year for t in texts], "year_completed": [t.year_completed for t in texts]}
    columns = {
        **{name: np.array([[value.encode()] for value in own], object) for name, own in strings.items()},
        **{
            name: np.array([[min(y or 0, _LATEST_YEAR)] for y in own], np.int32)
            for name, own in years.items()
        },
        **{name: np.full((len(texts), 1), value) for name, value in flags.items()},
    }
    return [
        InferInput(name, list(column.shape), np_to_triton_dtype(column.dtype)).set_data_from_numpy(column)
        for name, column in columns.items()
    ]


def connect(
    url: str, vocabulary: Vocabulary | None, on_warning: Callable[[str], object] | None, *, complete: bool
) -> Model:
    indexer = TritonIndexer(url, complete=complete, is_first_contact=on_warning is not None)
    served = indexer.description
    if on_warning and vocabulary and vocabulary.fingerprint != served.vocabulary:
        on_warning(
            f"{url} has another vocabulary ({served.vocabulary_label}) than the one in use "
            f"({vocabulary.label}), and cannot predict the headings that its own lacks. "
            "Give `mesh-model triton build` the same --vocabulary."
        )
    return Model(indexer, served.label, served.misses, indexer.term_figures)
