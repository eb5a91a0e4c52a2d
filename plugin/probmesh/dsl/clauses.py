"""Small builders of Query DSL."""

from typing import Any

Query = dict[str, Any]


def boolean(**occurrences: list[Query]) -> Query:
    return {"bool": {occurrence: clauses for occurrence, clauses in occurrences.items() if clauses}}


def either(clauses: list[Query]) -> Query:
    if not clauses:
        return {"match_none": {}}
    return clauses[0] if len(clauses) == 1 else boolean(should=clauses)


def constant(clause: Query, score: float = 1) -> Query:
    return {"constant_score": {"filter": clause, "boost": score}}


def scripted(query: Query, source: str, distinction: int = 0, **options: float) -> Query:
    """Lucene merges equal siblings into one with a boosted inner score, so each has to be distinct."""
    functions = [{"script_score": {"script": {"source": source, "params": {"id": distinction}}}}]
    return {"function_score": {"query": query, "functions": functions, "boost_mode": "replace", **options}}


def exists(field: str) -> Query:
    return {"exists": {"field": str(field)}}
