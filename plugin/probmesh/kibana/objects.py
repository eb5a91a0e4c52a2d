"""A data view, a saved search and a dashboard, in the forms of Kibana 8.9, which later versions migrate."""

import json
from hashlib import sha256
from typing import Any

from probmesh.dsl.clauses import Query
from probmesh.index import fields
from probmesh.index.fields import Words
from probmesh.index.profile import Profile

SavedObject = dict[str, Any]

DATA_VIEW = "index-pattern"
_VERSIONS = {DATA_VIEW: "8.0.0", "search": "8.0.0", "lens": "8.9.0", "dashboard": "8.9.0"}
_VIEW_REFERENCE = "kibanaSavedObjectMeta.searchSourceJSON.index"
_GRID_COLUMNS, _PANEL_HEIGHT = 48, 15
# Each has hundreds of keys, which Discover would list as fields.
_HIDDEN = (fields.ODDS, fields.BINARY, fields.REVIEW, fields.PREDICTIONS, fields.OTHER_VERSIONS)


def saved_objects(
    index: str, profile: Profile, title: str, query: Query | None, description: str
) -> list[SavedObject]:
    """The data view comes first. The others' identifiers depend on the title and the query."""
    view = _data_view(index, profile)
    stem = f"probmesh-{sha256(json.dumps([index, title, query]).encode()).hexdigest()[:16]}"
    # A filter is never scored. A query that is an object, in Lucene's language, is sent as it is and scored.
    source = {"query": {"query": query or "", "language": "lucene" if query else "kuery"}, "filter": []}
    own = [field.name for field in profile.own_fields if field.role == Words.TITLE]
    columns = (
        [*own, profile.field(Words.HEADINGS)] if profile.is_enriched else ["pmid", "title", "year", "journal"]
    )
    attributes = {
        "title": title,
        "description": description,
        "columns": ["_score", *columns, profile.field(fields.ORIGIN)],
        "sort": [["_score", "desc"]],
        "kibanaSavedObjectMeta": {"searchSourceJSON": json.dumps(source | {"indexRefName": _VIEW_REFERENCE})},
    }
    search = _object("search", f"{stem}-search", attributes, {_VIEW_REFERENCE: view})
    facets = {"Headings": f"{profile.field(Words.HEADINGS)}.{fields.FACET}"}
    if not profile.is_enriched:
        facets |= {"Years": "year", "Journals": f"{Words.JOURNAL}.{fields.FACET}"}
    facets["Who indexed"] = profile.field(fields.ORIGIN)
    charts = [
        _chart(f"{stem}-{place}", name, field, view) for place, (name, field) in enumerate(facets.items())
    ]
    return [
        view,
        search,
        *charts,
        _dashboard(f"{stem}-dashboard", title, description, source, [*charts, search]),
    ]


def _data_view(index: str, profile: Profile) -> SavedObject:
    """With no time field, Discover sorts by score."""
    hidden = [profile.field(name) + ending for name in _HIDDEN for ending in ("", ".*")]
    supplied = [f"{fields.SUPPLIED_HEADINGS}.*", "terms.*"]
    hidden += map(profile.field, fields.RESPELLED.values()) if profile.is_enriched else supplied
    attributes = {
        "title": index,
        "name": f"{index} (MeSH)",
        "sourceFilters": json.dumps([{"value": v} for v in hidden]),
    }
    return _object(DATA_VIEW, f"probmesh-{index}", attributes, {})


def _chart(identifier: str, title: str, field: str, view: SavedObject) -> SavedObject:
    is_year = field == "year"
    by_count = {"size": 15, "orderBy": {"type": "column", "columnId": "count"}, "orderDirection": "desc"}
    by_year = {"size": 200, "orderBy": {"type": "alphabetical"}, "orderDirection": "asc"}
    columns = {
        "bucket": {
            **{"label": title, "customLabel": True, "operationType": "terms", "sourceField": field},
            **{"dataType": "number" if is_year else "string", "isBucketed": True, "scale": "ordinal"},
            "params": (by_year if is_year else by_count) | {"otherBucket": False, "missingBucket": False},
        },
        "count": {
            **{
                "label": "Citations",
                "customLabel": True,
                "operationType": "count",
                "sourceField": "___records___",
            },
            **{"dataType": "number", "isBucketed": False, "scale": "ratio"},
        },
    }
    series = "bar" if is_year else "bar_horizontal"
    layer = {
        "layerId": "main",
        "layerType": "data",
        "seriesType": series,
        "xAccessor": "bucket",
        "accessors": ["count"],
    }
    state = {
        "datasourceStates": {
            "formBased": {"layers": {"main": {"columns": columns, "columnOrder": list(columns)}}}
        },
        "visualization": {
            "legend": {"isVisible": False, "position": "right"},
            "preferredSeriesType": series,
            "layers": [layer],
        },
        "query": {"query": "", "language": "kuery"},
        "filters": [],
    }
    attributes = {"title": title, "visualizationType": "lnsXY", "state": state}
    return _object("lens", identifier, attributes, {"indexpattern-datasource-layer-main": view})


def _dashboard(
    identifier: str, title: str, description: str, source: dict[str, Any], parts: list[SavedObject]
) -> SavedObject:
    panels, references = [], {}
    for place, part in enumerate(parts):
        key, width = str(place + 1), _GRID_COLUMNS if part["type"] == "search" else _GRID_COLUMNS // 2
        grid = {
            "x": place % 2 * width,
            "y": place // 2 * _PANEL_HEIGHT,
            "w": width,
            "h": _PANEL_HEIGHT,
            "i": key,
        }
        panels.append(
            {
                "type": part["type"],
                "panelIndex": key,
                "gridData": grid,
                "embeddableConfig": {},
                "panelRefName": f"panel_{key}",
            }
        )
        references[f"{key}:panel_{key}"] = part
    attributes = {
        "title": title,
        "description": description,
        "timeRestore": False,
        "panelsJSON": json.dumps(panels),
        "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False}),
        "kibanaSavedObjectMeta": {"searchSourceJSON": json.dumps(source)},
    }
    return _object("dashboard", identifier, attributes, references)


def _object(
    kind: str, identifier: str, attributes: dict[str, Any], references: dict[str, SavedObject]
) -> SavedObject:
    return {
        "type": kind,
        "id": identifier,
        "attributes": attributes,
        "references": [
            {"name": name, "type": own["type"], "id": own["id"]} for name, own in references.items()
        ],
        "coreMigrationVersion": "8.8.0",
        "typeMigrationVersion": _VERSIONS[kind],
    }


def as_lines(objects: list[SavedObject]) -> str:
    return "".join(json.dumps(own) + "\n" for own in objects)
