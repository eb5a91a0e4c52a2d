"""Boolean MeSH searches, ranked by probability."""

from importlib import import_module
from typing import TYPE_CHECKING

from probmesh.errors import EngineError, InputError, ProbmeshError, StrategyError, StrategyWarning

if TYPE_CHECKING:
    from probmesh.index.profile import Profile
    from probmesh.search.exports import write_csv, write_jsonl, write_ris
    from probmesh.search.identifiers import read_listed
    from probmesh.search.index import Index, connect
    from probmesh.search.report import search_record
    from probmesh.search.results import Hit
    from probmesh.search.search import Search
    from probmesh.strategy.reading import Strategy
    from probmesh.strategy.statement import Syntax
    from probmesh.translation import translate
    from probmesh.vocabulary import load_vocabulary

__all__ = [
    "EngineError",
    "Hit",
    "Index",
    "InputError",
    "ProbmeshError",
    "Profile",
    "Search",
    "Strategy",
    "StrategyError",
    "StrategyWarning",
    "Syntax",
    "connect",
    "load_vocabulary",
    "read_listed",
    "search_record",
    "translate",
    "write_csv",
    "write_jsonl",
    "write_ris",
]

# Imported on first use, so that translating does not wait for the engine's client to load.
_MODULES = {
    "index.profile": ("Profile",),
    "search.exports": ("write_csv", "write_jsonl", "write_ris"),
    "search.identifiers": ("read_listed",),
    "search.index": ("Index", "connect"),
    "search.report": ("search_record",),
    "search.results": ("Hit",),
    "search.search": ("Search",),
    "strategy.reading": ("Strategy",),
    "strategy.statement": ("Syntax",),
    "translation": ("translate",),
    "vocabulary": ("load_vocabulary",),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"probmesh.{module}"), name)
    raise AttributeError(f"module 'probmesh' has no attribute {name!r}")
