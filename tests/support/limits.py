"""Elasticsearch's limits, which OpenSearch would not reveal, measured on a query."""

from math import prod

MAX_CLAUSES = 1024
MAX_DEPTH = 30


def children(query):
    [(kind, body)] = query.items()
    if kind == "bool":
        return [clause for clauses in body.values() for clause in clauses]
    return {"function_score": [body.get("query")], "constant_score": [body.get("filter")]}.get(kind, [])


def depth(query):
    return 1 + max(map(depth, children(query)), default=0)


def clauses(query):
    if "intervals" in query:
        [rule] = query["intervals"].values()
        return sum(terms for terms, _ in _disjuncts(rule))
    return sum(map(clauses, children(query))) or 1


def _disjuncts(rule):
    """Lucene multiplies out alternatives that are longer than a word. Gives each as (terms, is a word)."""
    [(kind, body)] = rule.items()
    if kind not in ("any_of", "all_of"):
        return [(1, True)]
    parts = [_disjuncts(inner) for inner in body["intervals"]]
    if "filter" in body:
        return [(1 + sum(terms for part in parts for terms, _ in part), False)]
    if kind == "any_of":
        flat = [disjunct for part in parts for disjunct in part]
        words = sum(terms for terms, is_word in flat if is_word)
        return [(words, True)] * bool(words) + [disjunct for disjunct in flat if not disjunct[1]]
    count = prod(map(len, parts))
    total = sum(sum(terms for terms, _ in part) * count // len(part) for part in parts)
    return [(total / count, False)] * count
