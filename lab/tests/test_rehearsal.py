"""What the image cannot serve is refused while the old server answers on, with either engine."""

import json
import re
import threading
from contextlib import contextmanager

import pytest

from cluster import MODEL, Cluster, LlamaCluster

pytestmark = pytest.mark.slow
BAD_FLAGS = {
    "llama": [(["-ctk", "q9_9"], "q9_9"), (["--jinja", "--temp"], "--temp")],
    "vllm": [
        (["--max-num-sequences=8"], "--max-num-sequences"),
        (["--enable-auto-tool-choice", "--tool-call-parser=hermess"], "hermess"),
    ],
}


@pytest.fixture(scope="module", params=[LlamaCluster, Cluster], ids=["llama", "vllm"])
def cluster(request, new_lab, strixup):
    lab = new_lab("--engine", request.param.ENGINE)
    cluster = request.param(lab, strixup)
    cluster.apply()
    yield cluster
    lab("down")


@contextmanager
def undisturbed(cluster):
    """The same processes complete every request that is sent meanwhile."""
    ranks, answers, done = cluster.ranks(), [], threading.Event()

    def ask():
        while not done.wait(1):
            answers.append(cluster.completes())

    client = threading.Thread(target=ask)
    client.start()
    try:
        yield
    finally:
        done.set()
        client.join()
    assert all(answers) and cluster.completes()
    assert cluster.ranks() == ranks


def with_image(cluster, name, more=""):
    file = cluster.file(more)
    file.write_text(file.read_text().replace(f"/{cluster.ENGINE}-cpu:latest", f"/{name}"))
    return file


def with_published(cluster, quality, more=""):
    [digest] = re.findall(r"sha256:\w+", cluster.lab("publish", "image", quality).output)
    return with_image(cluster, f"{cluster.ENGINE}-cpu@{digest}", more)


def rehearsal_passed(cluster, file):
    """Whether the last rehearsal was of this file's image, and passed."""
    [digest] = re.findall(r"sha256:\w+", file.read_text())
    record = cluster.head("cat .local/state/strixup/jobs/rehearsal/{command,log}")
    return digest in record and record.endswith("rehearsal: passed")


def notices(cluster, file):
    return " ".join(cluster.strixup.json("plan", file, expect=None)["notices"])


def test_a_bad_flag_is_refused(cluster):
    with undisturbed(cluster):
        for flags, named in BAD_FLAGS[cluster.ENGINE]:
            assert "Clients wait" in notices(cluster, cluster.file(flags=flags))
            refusal = cluster.refusal(flags=flags)
            assert "refuses an option" in refusal and named in refusal
        assert cluster.apply()["changes"] == 0


def test_an_unknown_architecture_is_refused_before_its_weights_arrive(cluster):
    if cluster.ENGINE == "vllm":
        model = "lab/novel"
        config = {"architectures": ["NovelForCausalLM"]}
        cluster.steer_hub(models={model: {"of": MODEL, "config": config}})
    else:
        model = "novel/model-GGUF"
        [part] = cluster.lab.folder.glob("hub/models/lab/*/**/*Q8_0-00001-of*")
        folder = cluster.lab.folder / "hub/models" / model
        folder.mkdir(parents=True)
        (folder / "novel-Q8_0.gguf").write_bytes(part.read_bytes().replace(b"llama", b"novel", 1))

    with undisturbed(cluster):
        said = notices(cluster, cluster.file(model=model))
        assert f"The model {model} replaces" in said and "downloads" in said
        assert "Clients wait" in said
        assert "does not know the architecture" in cluster.refusal(model=model)
    assert not cluster.head("find .cache/huggingface/hub -path '*novel*' -size +1M")


def test_a_context_above_the_models_is_refused(cluster):
    with undisturbed(cluster):
        assert "context is longer than" in cluster.refusal(context=9000)


def test_an_image_without_the_server_is_refused(cluster):
    with undisturbed(cluster):
        file = with_image(cluster, "base:latest")
        assert "The image registry.lab:5000/strixup/base@" in notices(cluster, file)
        run = cluster.strixup.json("apply", file, "--yes", expect=3)
        assert "toolbox.image" in json.dumps(run["outstanding"])
        cluster.apply()


def test_hang_seconds_restarts_nothing(cluster):
    with undisturbed(cluster):
        assert notices(cluster, cluster.file(hang_seconds=600)) == ""
        assert cluster.apply(hang_seconds=600)["changes"] == 1
        assert cluster.apply()["changes"] == 1


def test_an_image_that_works_passes_without_a_warning(cluster, strixup):
    file = with_published(cluster, "good")
    assert "beforehand" not in json.dumps(strixup.json("apply", file, "--yes"))
    assert rehearsal_passed(cluster, file) and cluster.completes()
    assert file.read_text() != with_published(cluster, "good").read_text()


def test_only_the_start_finds_out_a_broken_image(cluster, strixup):
    run = strixup.json("apply", with_published(cluster, "broken"), "--yes", expect=3)
    [problem] = run["outstanding"]
    assert problem["step"] == f"{cluster.ENGINE}.ready"
    assert "cannot load weights" in problem["evidence"]


def test_only_the_answers_find_out_a_babbling_image(cluster, strixup):
    file = with_published(cluster, "babbling")
    run = strixup.json("apply", file, "--yes", expect=3)
    assert run["restored"] and "Paris" in run["outstanding"][0]["problem"]
    assert cluster.completes()
    file.write_text(file.read_text() + "waive: [answer]\n")
    strixup("apply", file, "--yes")
    short = ["--prompt=32", "--output=16", "--concurrency=1", "--runs=1"]
    [result] = strixup.json("bench", file, *short, expect=1)["results"]
    assert not result["correct"]
