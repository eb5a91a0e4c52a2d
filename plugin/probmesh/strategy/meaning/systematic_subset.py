"""PubMed's `systematic[sb]`, by NLM's definition of December 2018."""

from probmesh.index.fields import Values, Words
from probmesh.strategy.meaning import headings, limits, text
from probmesh.strategy.meaning.scope import Scope
from probmesh.strategy.part import Part, combined
from probmesh.strategy.tree import Operator

_KINDS_OF_REVIEW = (
    *(
        "",
        "literature",
        "scoping",
        "narrative",
        "qualitative",
        "evidence",
        "quantitative",
        "meta",
        "critical",
    ),
    *("mixed studies", "mapping", "cochrane", "search and", "integrative"),
)


def systematic_subset(scope: Scope, column: int) -> Part:
    def in_title(*phrases: str) -> Part:
        return combined(Operator.OR, [text.words_part(frozenset({Words.TITLE}), p.split()) for p in phrases])

    def of_type(name: str) -> Part:
        return headings.publication_type(scope, name, column, explode=True)

    titled = in_title(*(f"systematic {kind} review" for kind in _KINDS_OF_REVIEW))
    unwanted = [of_type("Comment"), in_title("protocol", "protocols"), limits.in_medline()]
    cochrane = text.value_part(Values.JOURNAL, ["cochrane", "database", "syst", "rev"])
    alternatives = [
        combined(Operator.NOT, [titled, *unwanted]),
        combined(Operator.AND, [cochrane, of_type("Review")]),
        of_type("Systematic Review"),
    ]
    return combined(Operator.OR, alternatives)
