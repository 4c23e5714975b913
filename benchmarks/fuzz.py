"""Looks for a 5xx, an answer off its schema or a span off its text, with schemathesis and with arbitrary Unicode."""

import subprocess
import tempfile
from typing import Annotated, Any

import httpx
import typer
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from service.limits import MAX_TEXT_LENGTH
from tests.server import WAYPOST, running_server

# Not its check that valid input is accepted: a schema cannot say which country codes exist, or that lat needs lon.
_CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
_WORDS = ["12", "4B", "Main", "St", "Straße", "İzmir", "Paris", "TX", "75001", "SW1A 2AA", "東京都", "丁目", "ﬁ", "½"]
_MARKS = [" ", ", ", "\n", "-", "#", "\0", "\u0301", "\u200d", "\u202e", "\ufeff", "😀"]
_ANY = st.text(st.characters(codec="utf-8"), min_size=1, max_size=MAX_TEXT_LENGTH)
_ADDRESS_LIKE = st.lists(st.sampled_from(_WORDS + _MARKS) | st.characters(codec="utf-8"), min_size=1, max_size=30)
_TEXTS = _ANY | _ADDRESS_LIKE.map("".join)


def run_schemathesis(port: int, examples: int, random_seed: int) -> subprocess.CompletedProcess[str]:
    options = f"--checks {_CHECKS} --max-examples {examples} --seed {random_seed} --phases examples,coverage,fuzzing"
    command = [WAYPOST.with_name("schemathesis"), "run", f"http://127.0.0.1:{port}/openapi.json", *options.split()]
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def check_unicode(client: httpx.Client, examples: int, random_seed: int) -> None:
    """Raises for the smallest text that fails."""
    document = client.get("/openapi.json").json()

    def answer(method: str, path: str, **arguments: Any) -> Any:
        content = client.request(method, path, **arguments).raise_for_status().json()
        schema = document["paths"][path][method]["responses"]["200"]["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": document["components"]}).validate(content)
        return content

    @seed(random_seed)
    @settings(max_examples=examples, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(_TEXTS)
    def check(text: str) -> None:
        answer("get", "/autocomplete", params={"q": text})
        for parsed in (
            answer("post", "/parse", json={"text": text}),
            answer("get", "/geocode", params={"q": text})["parse"],
            answer("post", "/parse/batch", json={"texts": ["", text], "normalize": True})["results"][1],
            answer("post", "/geocode/batch", json={"texts": [text]})["results"][0]["parse"],
        ):
            assert parsed["text"] == text
            end = 0
            for span in parsed["spans"]:
                assert end <= span["start"] < span["end"] and text[span["start"] : span["end"]] == span["text"]
                end = span["end"]

    check()


def main(
    examples: Annotated[int, typer.Option(min=1, help="Of schemathesis, for each endpoint.")] = 300,
    texts: Annotated[int, typer.Option(min=1, help="Unicode texts, each sent to five endpoints.")] = 3_000,
    random_seed: Annotated[int, typer.Option("--seed")] = 0,
) -> None:
    with running_server() as server:
        result = run_schemathesis(server.port, examples, random_seed)
        print(result.stdout, result.stderr)
        check_unicode(server.client, texts, random_seed)
        print(f"{texts:,} Unicode texts: every answer is a 200 that fits its schema, with spans that fit their text")
    raise typer.Exit(result.returncode)


if __name__ == "__main__":
    typer.run(main)
