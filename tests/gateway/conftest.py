import pytest
from elasticsearch import Elasticsearch

from tests.support.records import article_set, deletion, indexed, predicted
from tests.support.servers import gateway

MARKUP = '<img src=x onerror="window.hacked=1"><b>Sepsis</b> & </li><script>window.hacked=1</script>'
RECORDS = [
    predicted(1, {"Sepsis": 0.9, "Animals": 0.1, "Humans": 0.9}, title=MARKUP, abstract=MARKUP, year=2020),
    predicted(2, {"Sepsis": 0.8, "Animals": 0.7, "Mice": 0.6}, title="Sepsis in mice", year=2021),
    predicted(3, {"Sepsis": 0.45, "Infant, Newborn": 0.8}, title="Neonatal infection", year=2022),
    predicted(4, {"Shock, Septic": 0.7}, title="Septic shock", year=2022),
    predicted(5, {"Asthma": 0.6}, title="Neonatal wheezing", year=2019),
    indexed(6, "Sepsis", "Animals", year=2001),
    indexed(7, "Sepsis", "Humans", year=2002, journal="Invented Reports"),
    indexed(8, "Humans"),
]


@pytest.fixture(scope="module")
def index(new_index):
    index = new_index().load(RECORDS)
    index.ingest(index.file(article_set(deletion(8)), ".xml"))
    return index


@pytest.fixture(scope="module")
def served(index):
    with gateway(*index.options) as url:
        yield url


@pytest.fixture(scope="module")
def client(served):
    return Elasticsearch(served, request_timeout=120)
