"""On a real tritonserver."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
import trustme
from tritonclient import grpc

from probmesh.errors import ModelError, Outage
from probmesh_indexer.indexer import Text, predict_each
from probmesh_indexer.models import load_indexer, load_model
from probmesh_indexer.triton import repository
from tests.models import world
from tests.models.networks import RECORDS, TEXTS, assert_alike
from tests.support.servers import Triton, free_port

NAMES = ("builtin", "biobert", "cnn")


@pytest.fixture(scope="module")
def folders(model_folder, neural):
    return dict(zip(NAMES, (model_folder, neural("biobert"), neural("chained")), strict=True))


@pytest.fixture(scope="module")
def triton(mesh_model, folders, vocabulary_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("triton")
    output, models = (
        folder / "our models; $HOME",
        [part for own in folders.values() for part in ("--model", own)],
    )
    built = mesh_model(
        "triton", "build", "--output", output, "--vocabulary", vocabulary_file, "--instances", 1, *models
    )
    assert built.exit_code == 0, built.output
    with Triton(folder, output) as server:
        server.place = f"127.0.0.1:{server.port}"
        yield server


@pytest.mark.parametrize("name", NAMES)
def test_a_served_model_gives_the_probabilities_that_it_gives_in_process(triton, folders, name):
    texts = [*TEXTS[:30], Text(""), Text("İ 中文\0", "a " * 10**6, "J1", 1999, 2000)]
    served, own = load_model(f"triton://{triton.place}/{name}"), load_model(str(folders[name]))
    assert (served.label, served.misses) == (own.label, own.misses)
    assert served.term_figures() == own.term_figures() != ""
    assert_alike(served.indexer.predict(texts), own.indexer.predict(texts), 0 if name == "builtin" else 0.01)


def test_requests_are_batched_and_a_bad_citation_fails_alone(triton):
    client = grpc.InferenceServerClient(triton.place)

    def ask(title):
        titles = grpc.InferInput("title", [2, 1], "BYTES").set_data_from_numpy(
            np.array([[title], [b"ok"]], object)
        )
        result = client.infer("builtin", [titles])
        return result.as_numpy("error")[:, 0].tolist(), json.loads(result.as_numpy("terms")[1, 0])

    def executions():
        return client.get_inference_statistics("builtin").model_stats[0].execution_count

    before = executions()
    with ThreadPoolExecutor(16) as pool:
        bad, *good = pool.map(ask, [b"\xff", *[b"fever"] * 31])
    assert bad == ([b"the text is not UTF-8", b""], good[0][1])
    assert all(errors == [b"", b""] and terms for errors, terms in good)
    assert executions() - before < 32


def test_a_text_that_the_model_fails_on_costs_only_itself(trained):
    found = predict_each(trained, [*TEXTS[:5], Text(None), *TEXTS[5:]])
    assert "the model failed on it" in found.pop(5)
    assert found == trained.predict(TEXTS)


def test_ingest_needs_neither_pytorch_nor_weights(triton, folders, vocabulary_file, index, new_index):
    source = world.write_citations(index.folder / "a", RECORDS[:30])
    options = [source, "--ignore-headings", "--vocabulary", str(vocabulary_file)]
    program = (
        "import sys; sys.modules['torch'] = sys.modules['probmesh_indexer.builtin.model'] = None;"
        "from probmesh_indexer.cli.ingest import main; main()"
    )
    # One of the two servers is down.
    model = f"triton://127.0.0.1:{free_port()},{triton.place}/cnn"
    subprocess.run([sys.executable, "-c", program, *options, "--model", model, *index.options], check=True)
    (local := new_index()).ingest(*options, "--model", folders["cnn"])
    served, own = ([d for _, d in sorted(one.documents().items())] for one in (index, local))
    assert [d["mesh_model"] for d in served] == [d["mesh_model"] for d in own]
    assert_alike([d["mesh_predictions"] for d in served], [d["mesh_predictions"] for d in own], 0.01)


def test_a_rebuild_applies_a_served_model(triton, folders, vocabulary_file, index):
    index.load(RECORDS, "--ignore-headings", "--vocabulary", vocabulary_file, "--model", folders["builtin"])
    assert "name the one to use" in index.ingest("--rebuild", status=1).stderr
    index.ingest("--rebuild", "--model", f"triton://{triton.place}/biobert")
    assert {document["mesh_model"].split()[0] for document in index.documents().values()} == {"biobert"}


def test_an_indexer_that_dies_is_started_again(triton):
    indexer = load_indexer(f"triton://{triton.place}/builtin")
    before = indexer.predict(TEXTS)
    children = psutil.Process(triton.process.pid).children(recursive=True)
    [worker] = [child for child in children if child.cmdline()[-1].endswith("builtin/1")]
    # It dies with a request unread, which is the worst moment.
    worker.suspend()
    with ThreadPoolExecutor() as pool:
        after = pool.submit(indexer.predict, [*TEXTS, *[Text("x", "a " * 10_000)] * 20])
        time.sleep(0.5)
        worker.kill()
    assert after.result()[: len(TEXTS)] == before


def test_mistakes_are_explained(triton, mesh_model, folders, vocabulary):
    with pytest.raises(ModelError, match="unknown model: 'nothing'"):
        load_indexer(f"triton://{triton.place}/nothing")
    with pytest.raises(ModelError, match="HOST:PORT/NAME"):
        load_indexer("triton://localhost")
    with pytest.warns(UserWarning, match="another vocabulary"):
        load_indexer(f"triton://{triton.place}/builtin", vocabulary)
    output = folders["cnn"].parent
    refused = mesh_model("triton", "build", "--output", output, "--model", f"chained={folders['cnn']}")
    assert "not a model that this command built" in refused.stderr
    listening = psutil.Process(triton.process.pid).net_connections()
    assert {c.laddr.ip.removeprefix("::ffff:") for c in listening if c.status == "LISTEN"} == {"127.0.0.1"}


def test_the_checked_in_repository_serves_the_shipped_model_over_tls(shipped, tmp_path, monkeypatch):
    models = Path(__file__).parents[2] / "triton_models"
    for name in NAMES:
        assert (models / name / "config.pbtxt").read_text() == repository.config(
            on_gpu=name != "builtin", instances=1
        )
        assert (models / name / "1" / "model.py").samefile(Path(repository.__file__).with_name("backend.py"))
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "pem")
    with Triton(tmp_path, models, "--tls-cert", pem, "--tls-key", pem) as server:
        url = f"tritons://127.0.0.1:{server.port}/builtin"
        with pytest.raises(Outage, match=r"(?i)handshake|certificate"):
            load_indexer(url)
        monkeypatch.setenv("PROBMESH_TRITON_CA_FILE", str(tmp_path / "ca"))
        assert load_indexer(url).predict(TEXTS) == shipped.predict(TEXTS)
