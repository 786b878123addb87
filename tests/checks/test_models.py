"""The setting `models`."""

import re

import pytest

from vidai_asgi import MockGPTError, VidaiASGI
from vidai_asgi.config.loading import from_environment

from ..support import APIS, post
from .requests import azure, chat, embeddings

MODELS = ["gpt-5", "llama3.2", {"regex": "^claude-"}]


@pytest.mark.parametrize("api", APIS)
def test_another_model_gets_what_the_fault_gives(client, api):
    config = {"seed": 1, "clock": lambda: 0}
    refused = post(client(models=["only-this"], **config), api)
    fault = post(client(**config), api, headers={"x-vidai-fault": "model_not_found"})
    assert refused.status_code == fault.status_code >= 400
    assert refused.json() == fault.json()


@pytest.mark.parametrize("model", ["gpt-5", "claude-next", "llama3.2:latest", "models/gpt-5"])
def test_a_listed_model_is_served(client, model):
    assert chat(model=model).send(client(models=MODELS)).status_code == 200


def test_a_variable_may_have_a_comma_in_a_pattern(monkeypatch):
    monkeypatch.setenv("VIDAI_MODELS", r"a/b, /^c{1,2}$/,d")
    assert from_environment({}).models == ("a/b", re.compile("^c{1,2}$"), "d")


def test_the_record_has_the_nearest_name(client):
    chat(model="gtp-5").send(mock := client(models=MODELS))
    assert mock.llm.mock.records[0].error.endswith("The nearest is 'gpt-5'.")


def test_it_holds_beyond_chat_and_without_validation(client):
    assert embeddings().send(client(models=MODELS, validate=False)).status_code == 404


def test_a_request_that_names_no_model_is_served(client):
    assert client(models=MODELS).post("/v1/moderations", json={"input": "a"}).status_code == 200


def test_on_azure_the_deployment_counts(client):
    assert azure(model="gpt-4o").send(client(models=["d"])).status_code == 200


@pytest.mark.parametrize(
    ("path", "items", "key", "names"),
    [
        ("/v1/models", "data", "id", ["gpt-5", "llama3.2"]),
        ("/v1beta/models", "models", "name", ["models/gpt-5", "models/llama3.2"]),
        ("/api/tags", "models", "name", ["gpt-5", "llama3.2"]),
    ],
)
def test_the_lists_give_those_names(client, path, items, key, names):
    assert [item[key] for item in client(models=MODELS).get(path).json()[items]] == names


def test_a_pattern_stands_for_the_usual_names_that_fit(client):
    listed = client(models=re.compile("haiku")).get("/anthropic/v1/models").json()
    assert [model["id"] for model in listed["data"]] == ["claude-haiku-4-5"]


def test_one_app_does_not_get_anothers_list(client):
    lists = [client(models=[name]).get("/v1/models").json()["data"] for name in ("a", 'b"')]
    assert [listed[0]["id"] for listed in lists] == ["a", 'b"']


@pytest.mark.parametrize(("name", "status"), [("acme/a:8b", 200), ("acme", 404)])
def test_only_a_listed_model_can_be_fetched(client, name, status):
    assert client(models=["acme/a:8b"]).get(f"/v1/models/{name}").status_code == status


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ([], "at least one"),
        (["a,b"], "by itself"),
        ([4.1], "in quotes"),
        ([{"regexp": "a"}], "did you mean 'regex'"),
        ([{"regex": "("}], "not a regular expression"),
        (list(map(str, range(1001))), "at most 1,000"),
    ],
)
def test_a_mistake_fails_at_load(models, message):
    with pytest.raises(MockGPTError, match=f"`models`.*{message}"):
        VidaiASGI({"models": models})
