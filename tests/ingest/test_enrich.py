"""`mesh-ingest --enrich`, on indices of a user's own."""

import json
from dataclasses import replace

import pytest
from elasticsearch.helpers import scan

import probmesh
from probmesh_indexer.cli.model import main as model_command
from tests.support.front import front
from tests.support.indices import run
from tests.support.records import predicted

TEXT = {"type": "text"}
FIELDS = {
    "name": TEXT,
    "body": {"properties": {"text": TEXT}},
    "price": {"type": "float"},
    "mesh": {"type": "keyword"},
}
DOCUMENTS = {
    "a": {"name": "Inhaled steroids for asthma in children", "price": 1.5, "mesh": ["Sepsis/dt", "own word"]},
    "007": {"name": "Clavicle fractures", "body": [{"text": "Plates were used."}, {"text": "Bone healed."}]},
    "c/3": {"body.text": "Asthma and wheezing in the elderly", "price": 9},
    "empty": {"price": 2},
}
NAMED = ["--enrich", "--title-field", "name", "--abstract-field", "body.text"]
TITLES = [
    *("Crohn's disease in Côte d'Ivoire", "Ménière disease", "TNF-α and IL-1β", "0.5 mg given i.v. daily"),
    *(
        "1,25-dihydroxyvitamin D3",
        "Type 1 diabetes",
        "A woman’s heart diseases",
        "The U.S.A. trial.Results",
        "Cooking",
        "An in_ovo test",
    ),
]


def sources(connection, index):
    connection.client.indices.refresh(index=index.name)
    return {hit["_id"]: hit["_source"] for hit in scan(connection.client, index=index.name)}


@pytest.fixture
def own(own_index):
    return own_index(FIELDS, DOCUMENTS, {"number_of_shards": 2}, _meta={"owner": "library"}, dynamic="strict")


def test_a_dry_run_shows_the_change_and_makes_none(own, connection):
    before = connection.client.indices.get(index=f"*{own.name}*", expand_wildcards="all").body
    result = own.ingest(*NAMED, "--dry-run")
    assert list(json.loads(result.stdout)["properties"]) == ["probmesh"]
    assert "4 documents would be updated" in result.stderr
    assert connection.client.indices.get(index=f"*{own.name}*", expand_wildcards="all").body == before
    assert sources(connection, own) == DOCUMENTS


def test_it_adds_one_field_and_later_does_only_what_has_changed(own, connection):
    client = connection.client
    assert "3 added" in own.ingest(*NAMED, "--headings-field", "mesh").stderr
    assert {
        k: {n: v for n, v in own.items() if n != "probmesh"} for k, own in sources(connection, own).items()
    } == DOCUMENTS
    assert client.indices.get_mapping(index=own.name)[own.name]["mappings"]["_meta"]["owner"] == "library"
    assert own.found("exp Asthma/", min_probability=0.3) == {"a", "c/3"}
    assert own.found("Sepsis/dt", logic="binary") == {"a"}
    clause = json.loads(own.command("translate", "Asthma/", "--min-probability", 0.3).stdout)["query"]
    cheap = client.search(
        index=own.name, query={"bool": {"must": clause, "filter": {"range": {"price": {"lt": 5}}}}}
    )
    assert [hit["_id"] for hit in cheap["hits"]["hits"]] == ["a"]

    client.update(index=own.name, id="a", doc={"price": 3})
    client.update(index=own.name, id="c/3", doc={"body.text": "Malaria in Kenya"})
    client.index(
        index=own.name, id="new", document={"name": "Severe asthma"}, routing="elsewhere", refresh=True
    )
    result = own.command("query", "Asthma/ or severe.ti.", "--format", "pmids")
    assert "new" in result.stdout.split()
    assert "MeSH terms that mesh-ingest --enrich adds, which 1 of 5 citations lack" in result.stderr
    summary = own.ingest("--enrich").stderr
    assert all(part in summary for part in ("1 added", "1 updated", "3 unchanged"))
    assert own.found("exp Asthma/", min_probability=0.05) == {"a", "new"}
    assert "5 unchanged" in own.ingest("--enrich").stderr
    assert "your own documents" in own.ingest("--rebuild", status=1).output
    assert "your own documents" in own.ingest(own.file('{"pmid": "1", "title": "a"}'), status=1).output


def test_a_write_between_its_read_and_its_update_is_kept(own, url, connection):
    def interfere(request):
        if "/_bulk" in request.target and connection.client.exists(index=own.name, id="007"):
            connection.client.index(index=own.name, id="a", document={"name": "Malaria in Kenya", "price": 7})
            connection.client.delete(index=own.name, id="007")

    with front(url) as engine:
        engine.refuse = interfere
        replace(own, url=engine.url).ingest(*NAMED)
    stored = sources(connection, own)
    assert ("007" in stored, stored["a"]["price"]) == (False, 7)
    assert own.found("exp Malaria/ not exp Asthma/", min_probability=0.3) == {"a"}


def test_answers_outlast_the_users_own_writes(own, connection):
    own.ingest(*NAMED)
    run(model_command, "review", "apply", own.file("pmid,term,answer\n007,Malaria,yes\n"), *own.options)
    assert own.scores("Malaria/") == {"007": 1}
    assert "probability 1.000" in own.command("explain", "Malaria/", "--id", "007").stdout
    connection.client.index(index=own.name, id="007", document={"name": "Rewritten"})
    own.ingest("--enrich")
    assert own.scores("Malaria/") == {"007": 1}


def test_pipelines_do_not_run_again(own_index, connection):
    connection.client.ingest.put_pipeline(
        id="probmesh-test", processors=[{"append": {"field": "seen", "value": "x"}}]
    )
    own = own_index(
        FIELDS, {"a": DOCUMENTS["a"]}, dict.fromkeys(["default_pipeline", "final_pipeline"], "probmesh-test")
    )
    own.ingest(*NAMED)
    assert sources(connection, own)["a"]["seen"] == ["x", "x"]


@pytest.mark.parametrize(
    ("fields", "options", "cause"),
    [
        ({}, {"_source": {"excludes": ["price"]}}, "leaves out price"),
        ({}, {"_source": {"includes": ["name"]}}, "keeps only name"),
        ({}, {"_source": {"enabled": False}}, "keeps no _source"),
        ({}, {"settings": {"blocks.write": True}}, "blocks.write"),
        ({"probmesh": TEXT}, {}, "field called probmesh"),
        ({"name": {"type": "long"}}, {}, "no text field called 'name'. It has: mesh, body.text"),
        ({"extra": {"type": "text", "copy_to": "name"}}, {}, "name extra"),
    ],
)
def test_an_index_that_would_be_damaged_is_refused(own_index, connection, fields, options, cause):
    own = own_index(FIELDS | fields, {}, **options)
    assert cause in own.ingest(*NAMED, status=1).output
    assert "_meta" not in connection.client.indices.get_mapping(index=own.name)[own.name]["mappings"]


def test_external_versions_are_refused(own, connection):
    connection.client.index(
        index=own.name, id="v", document={}, version=900, version_type="external", refresh=True
    )
    assert "external versions" in own.ingest(*NAMED, status=1).output


def test_free_text_finds_what_it_does_in_the_standard_index(own_index, index):
    index.load(predicted(n, {}, title=title) for n, title in enumerate(TITLES, 1))
    stemmed = {"type": "text", "analyzer": "english", "fields": {"plain": TEXT}}
    own = own_index({"name": stemmed}, {str(n): {"name": title} for n, title in enumerate(TITLES, 1)})
    own.ingest("--enrich", "--title-field", "name")
    phrases = [
        "crohn",
        "crohn$ disease",
        "cote d'ivoire",
        "ivoire",
        "meniere",
        "tnf alpha",
        "il 1beta",
        '"0.5 mg"',
    ]
    phrases += [
        '"i.v."',
        '"1,25 dihydroxy$"',
        '"type 1 diabet$"',
        "wom#n",
        "disease",
        "disease?",
        "heart adj2 woman",
        '"u.s.a."',
        "trial",
        "results",
        "ovo test$",
    ]
    for phrase in phrases:
        assert own.found(f"({phrase}).ti.") == index.found(f"({phrase}).ti.") != set(), phrase
    assert not own.found("cook.ti.")


def test_what_the_index_cannot_answer_is_refused_by_name(own_index):
    own = own_index(
        {"name": TEXT, "text": {"type": "text", "analyzer": "english"}}, {"a": {"name": "Asthma"}}
    )
    assert (
        "analyzer english"
        in own.ingest("--enrich", "--title-field", "name", "--abstract-field", "text").stderr
    )
    for strategy, cause in {
        "1. Asthma/\n2. wheez$.tw.\n3. 1 or 2": r'line 2: .*"wheez\*".* field text has the analyzer english',
        "Asthma/ and Smith J.au.": "author is .* no field",
        "1. Asthma/\n2. limit 1 to english language": "line 2: .* no field",
    }.items():
        with pytest.raises(probmesh.StrategyError, match=cause):
            own.open().translate(strategy)
    assert "no field for keywords" in own.command("query", "asthma.ti,kf.").stderr
