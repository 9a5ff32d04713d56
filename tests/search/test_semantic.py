"""With the real libraries and the real model, both of which the test downloads."""

import json
import os
import subprocess

import pytest

from tests.support.machine import eventually, write

QUERY = "which pet got sick"


@pytest.mark.skipif(not os.environ.get("HITHERTO_TEST_ALL"), reason="downloads 200 MB; CI runs it")
def test_search_by_meaning_from_install_to_a_missing_model(prebuilt, shop):
    def run(*arguments):
        command = [prebuilt.data / "bin/hitherto", *arguments, "--json"]
        return json.loads(subprocess.run(command, capture_output=True).stdout)

    def best(query):
        return [hit["text"] for hit in run("recall", query)["hits"][:1]]

    def status():
        return next(check for check in run("status")["checks"] if check["name"] == "semantic")

    for text in ("Our puppy has been vomiting all night", "The invoice totals are rounded wrongly"):
        prebuilt.session(shop).user(text)
    prebuilt.run("install", "--yes", "--with-semantic")
    assert prebuilt.sql("SELECT count(*) FROM vectors") == [(2,)]
    assert best(QUERY) == ["Our puppy has been vomiting all night"]
    assert prebuilt.json("install", "--yes")["steps"] == []

    prebuilt.hook("Stop", prebuilt.session(shop).user("The automobile would not start"))
    assert eventually(lambda: prebuilt.sql("SELECT count(*) FROM vectors") == [(3,)])
    ref = run("remember", "Staff get free lunch on Fridays")["ref"]
    assert best("complimentary meals for employees") == ["Staff get free lunch on Fridays"]
    run("forget", ref, "--apply", "--purge")
    assert prebuilt.sql("SELECT count(*) FROM vectors") == [(3,)]

    ((model,),) = prebuilt.sql("SELECT value FROM meta WHERE key = 'model'")
    prebuilt.configure(f'embedding_model = "{model}"')
    assert "puppy" in best(QUERY)[0] and status()["state"] == "ok"
    prebuilt.configure("semantic = false")
    assert best(QUERY) == []
    write(prebuilt.home / "broken/tokenizer.json", "{")
    prebuilt.configure('embedding_model = "~/broken"')
    assert best(QUERY) == [] and "puppy" in best("puppy")[0]
    assert status()["state"] == "warn" and "model_quantized.onnx" in status()["detail"]
