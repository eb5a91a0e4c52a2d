"""Holds requests against Elastic's specification of its API, as published in @elastic/request-converter."""

import json
import re
import tarfile
from urllib.parse import parse_qsl

_KINDS = {"string": str, "boolean": bool, "number": (int, float), "null": type(None), "binary": str}


class Mismatch(AssertionError):
    pass


class Specification:
    def __init__(self, package):
        with tarfile.open(package) as archive:
            schema = json.load(archive.extractfile("package/dist/schema.json"))
        self._endpoints = [endpoint for endpoint in schema["endpoints"] if endpoint.get("request")]
        self._types = {_key(own["name"]): own for own in schema["types"]}

    def check(self, method, target, body):
        """The name of the endpoint that the request suits."""
        path, _, parameters = target.partition("?")
        fitting = [
            (url["path"].count("{"), endpoint["name"], endpoint)
            for endpoint in self._endpoints
            for url in endpoint["urls"]
            if method in url["methods"] and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", url["path"]), path)
        ]
        if not fitting:
            raise Mismatch(f"no endpoint takes {method} {path}")
        _, name, endpoint = min(fitting, key=lambda own: own[:2])
        request = self._types[_key(endpoint["request"])]
        common = self._types["_spec_utils", "CommonQueryParameters"]["properties"]
        if unknown := dict(parse_qsl(parameters)).keys() - {own["name"] for own in request["query"] + common}:
            raise Mismatch(f"{name} takes no parameter {unknown}")
        if name == "bulk":
            self._bulk(list(map(json.loads, body.splitlines())))
        elif body and request["body"]["kind"] == "properties":
            self._members(json.loads(body), request["body"]["properties"], [], name)
        elif body:
            self._value(json.loads(body), request["body"]["value"], name)
        return name

    def check_query(self, query):
        self._named(query, ("_types.query_dsl", "QueryContainer"), [], "query")

    def _bulk(self, lines):
        while lines:
            self._named(action := lines.pop(0), ("_global.bulk", "OperationContainer"), [], "bulk")
            if "update" in action:
                self._named(lines.pop(0), ("_global.bulk", "UpdateAction"), [], "update")
            elif "delete" not in action:
                lines.pop(0)

    def _value(self, value, kind, place):
        match kind["kind"]:
            case "instance_of":
                self._named(value, _key(kind["type"]), kind.get("generics", []), place)
            case "array_of":
                for item in _expect(value, list, place):
                    self._value(item, kind["value"], place)
            case "dictionary_of":
                for name, item in _expect(value, dict, place).items():
                    self._value(item, kind["value"], f"{place}.{name}")
            case "union_of":
                self._any(value, kind["items"], place)
            case "literal_value" if value != kind["value"]:
                raise Mismatch(f"{place} is not {kind['value']}")

    def _any(self, value, kinds, place):
        problems = []
        for kind in kinds:
            try:
                return self._value(value, kind, place)
            except Mismatch as problem:
                problems.append(str(problem))
        raise Mismatch(max(problems, key=len))

    def _named(self, value, key, generics, place):
        if key[0] == "_builtins":
            _expect(value, _KINDS[key[1]], place)
        # What is not listed is a type's parameter, such as the user's document.
        own = self._types.get(key, {"kind": "parameter"})
        if own["kind"] == "enum":
            names = [
                name for member in own["members"] for name in (member["name"], *member.get("aliases", ()))
            ]
            if not own.get("isOpen") and str(value).lower() not in map(str.lower, names):
                raise Mismatch(f"{place} cannot be {value!r}")
        elif own["kind"] == "type_alias":
            variants = own.get("variants", {})
            if variants.get("defaultTag") and isinstance(value, dict):
                value = {variants["tag"]: variants["defaultTag"]} | value
            self._value(value, own["type"], place)
        elif own["kind"] == "interface":
            properties, further = self._inherited(own)
            if "shortcutProperty" in own and not isinstance(value, dict):
                value = {own["shortcutProperty"]: value}
            self._members(value, properties, further, place)

    def _inherited(self, own):
        parent = self._types[_key(own["inherits"]["type"])] if "inherits" in own else None
        properties, further = self._inherited(parent) if parent else ([], [])
        open_ended = [b["generics"][1] for b in own.get("behaviors", ()) if "Additional" in b["type"]["name"]]
        return properties + own["properties"], further + open_ended

    def _members(self, value, properties, further, place):
        known = {name: own for own in properties for name in (own["name"], *own.get("aliases", ()))}
        for name, item in _expect(value, dict, place).items():
            if name not in known and not further:
                raise Mismatch(f"{place} has no member {name}")
            self._value(item, known[name]["type"] if name in known else further[0], f"{place}.{name}")
        for own in properties:
            if own["required"] and own["name"] not in value:
                raise Mismatch(f"{place} lacks {own['name']}")


def _key(name):
    return name["namespace"], name["name"]


def _expect(value, kind, place):
    if not isinstance(value, kind):
        raise Mismatch(f"{place} cannot be {str(value)[:60]}")
    return value
