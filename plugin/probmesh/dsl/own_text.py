"""Text patterns as queries on a user's own fields, which have no subfield of prefixes."""

from collections.abc import Sequence

from probmesh.dsl.clauses import Query
from probmesh.dsl.text import TextQueries
from probmesh.engine.flavours import Flavour
from probmesh.index import fields
from probmesh.index.fields import Words
from probmesh.index.profile import Profile
from probmesh.logic.patterns import Word


def searched_fields(profile: Profile, wanted: frozenset[Words]) -> list[str]:
    own = [field for field in profile.own_fields if field.role in wanted and field.role in fields.RESPELLED]
    ours = [fields.RESPELLED[field.role] for field in own] + sorted(
        wanted & {Words.HEADINGS, Words.SUBHEADINGS}
    )
    return [*(field.searched for field in own), *map(profile.field, dict.fromkeys(ours))]


class OwnTextQueries(TextQueries):
    def __init__(self, flavour: Flavour, profile: Profile) -> None:
        super().__init__(flavour)
        self._profile = profile

    def fields(self, wanted: frozenset[Words]) -> Sequence[str]:
        return searched_fields(self._profile, wanted)

    def _located(self, field: str, word: Word) -> tuple[str, Word]:
        return field, word

    def _word_rule(self, field: str, word: Word) -> Query:
        # The field's search analyzer might add synonyms.
        exact = {"match": {"query": word.spelling, "analyzer": "keyword"}}
        return exact if word.is_literal else super()._word_rule(field, word)
