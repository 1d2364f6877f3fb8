"""The JSON Schema that editors use says what the parser does."""

import copy
import json
import re

import numpy as np
import pytest
from jsonschema import Draft7Validator

NONSENSE = "qqqqqqqqqqqq"


def read_json(path):
    text = re.sub(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', r"\1", path.read_text(), flags=re.S)
    return json.loads(re.sub(r'("(?:[^"\\]|\\.)*")|,(?=\s*[]}])', r"\1", text))


@pytest.fixture(scope="module")
def schema(repository):
    return json.loads((repository / "spaces/schema/problem.schema.json").read_text())


@pytest.fixture
def every_key(cltune, repository):
    for name in ["a.cl", "b.cl", "r.cl"]:
        (cltune.folder / name).write_text("")
    np.save(cltune.folder / "b.npy", np.zeros((4, 4), np.float32))
    (cltune.folder / "c.bin").write_bytes(bytes(64))
    return read_json(repository / "tests/fuzz/seeds/problem_every_key.json")


def rules_met(root, rule, value, path=()):
    """Each (path, rule) of the schema that applies to the value or to a part of it."""
    yield path, rule
    inner = list(rule.get("allOf", []))
    if "$ref" in rule:
        inner.append(root["definitions"][rule["$ref"].split("/")[-1]])
    if "if" in rule:
        inner.append(rule.get("then" if Draft7Validator(rule["if"]).is_valid(value) else "else"))
    for part in filter(None, inner):
        yield from rules_met(root, part, value, path)
    for key, item in value.items() if isinstance(value, dict) else ():
        if part := rule.get("properties", {}).get(key, rule.get("additionalProperties")):
            yield from rules_met(root, part, item, (*path, key))
    for index, item in enumerate(value) if isinstance(value, list) and "items" in rule else ():
        yield from rules_met(root, rule["items"], item, (*path, index))


def all_rules(node):
    if isinstance(node, dict):
        yield node
        for child in node.values():
            yield from all_rules(child)


def is_closed(rule):
    return rule.get("additionalProperties") is False or "enum" in rule


def with_nonsense(document, path, as_key):
    changed = part = copy.deepcopy(document)
    *parents, last = (*path, NONSENSE) if as_key else path
    for step in parents:
        part = part[step]
    part[last] = NONSENSE
    return changed


def test_every_problem_file_is_valid(schema, repository, every_key):
    Draft7Validator.check_schema(schema)
    patterns = ["spaces/*.json", "spaces/probes/*.json", "examples/**/*.json"]
    documents = [read_json(path) for pattern in patterns for path in repository.glob(pattern)]
    assert len(documents) > 5
    for document in [*documents, every_key]:
        if "ConfigurationSpace" not in document:
            Draft7Validator(schema).validate(document)


def test_the_schema_and_the_parser_take_the_same_keys_and_words(
    cltune, schema, repository, every_key
):
    """Nonsense makes the parser list what it takes at that place."""
    # "split" does not go with some of the other keys.
    seeds = [read_json(repository / "tests/fuzz/seeds/problem_split_keys.json"), every_key]
    places = {
        id(rule): (seed, path) for seed in seeds for path, rule in rules_met(schema, schema, seed)
    }
    for rule in filter(is_closed, all_rules(schema)):
        assert id(rule) in places, f"problem_every_key.json does not reach {rule}"
        seed, path = places[id(rule)]
        document = with_nonsense(seed, path, as_key="enum" not in rule)
        assert not Draft7Validator(schema).is_valid(document), path

        (cltune.folder / "every.json").write_text(json.dumps(document))
        message = cltune.error("estimate", "every.json")
        listed = re.search(r"(?:the choices are|expected|must be) (.*?)(?:, not .*)?$", message)
        taken = set(re.split(r", | or ", listed[1].replace('"', "")))
        assert taken == set(rule.get("enum") or rule["properties"]), path


def test_every_key_is_described(schema):
    for rule in all_rules(schema):
        for key, part in rule.get("properties", {}).items():
            assert part.get("description"), key
