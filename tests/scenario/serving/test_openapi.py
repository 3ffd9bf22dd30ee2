"""The OpenAPI file, held against the route table and against what the routes really answer."""

import re

from support.archives import jar, zstd_frame
from support.classfile import classes
from support.publishing import ADMIN, StoreScenario, bearer, description, sha256

PYTHON_TYPES = {"string": str, "integer": int, "number": (int, float), "boolean": bool, "array": list,
                "object": dict, "null": type(None)}


class OpenApi(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start()
        self.document = self.server.api("openapi.json")

    def followed(self, node):
        if "$ref" not in node:
            return node
        _, _, section, name = node["$ref"].split("/")
        return self.document["components"][section][name]

    def operations(self):
        return {(method.upper(), path): operation
                for path, methods in self.document["paths"].items() for method, operation in methods.items()}

    def faults(self, value, schema, place):
        """How the value departs from the schema. A field that the schema does not name is a fault."""
        schema = self.followed(schema)
        if "oneOf" in schema:
            return min((self.faults(value, choice, place) for choice in schema["oneOf"]), key=len)
        types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
        if not any(isinstance(value, PYTHON_TYPES[name]) for name in types) or value not in schema.get("enum", [value]):
            return [f"{place} is {value!r}"]
        if isinstance(value, list):
            return [fault for item in value for fault in self.faults(item, schema["items"], place + "[]")]
        if not isinstance(value, dict):
            return []
        faults = [f"{place} lacks {key}" for key in schema.get("required", []) if key not in value]
        for key, item in value.items():
            inner = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
            faults += self.faults(item, inner, f"{place}.{key}") if inner else [f"{place}.{key} is not described"]
        return faults

    def test_it_has_every_route_with_its_role_and_arguments_and_no_other(self):
        table = {}
        for line in self.classd("serve", "--list-routes").splitlines():
            method, pattern, role, *arguments = line.split()
            table[method, pattern.replace("...", "")] = role, re.findall(r"{(\w+)", pattern), arguments
        described = {}
        for key, operation in self.operations().items():
            parameters = [self.followed(parameter) for parameter in operation.get("parameters", [])]
            described[key] = operation["x-role"], *(
                [parameter["name"] for parameter in parameters if parameter["in"] == place]
                for place in ("path", "query"))
        self.assertEqual(described, table)

    def test_every_json_answer_has_the_described_shape(self):
        old, new = jar(classes("old", "com.acme.Cart")), jar(classes("new", "com.acme.Cart", "com.acme.Till"))
        first = self.shop.publish(old)
        self.shop.publish(new, "new.jar")
        stored = description({"shop.jar": old})["loaders"][0]["sources"][0]
        self.shop.call("PATCH", "/loaders/app", {
            "jvm_options": ["-Xmx1g"], "module": "cart", "module_path": [{**stored, "name": "cart.jar"}],
            "agents": [{**stored, "name": "agent.jar", "options": "quiet"}]})
        for name in "com/acme/Cart.class", "absent":
            self.server.get(f"/ns/shop/app/{name}")

        values = {"ns": "shop", "loader": "app", "class": "com.acme.Cart", "pin": "stable", "file": "extra.jar",
                  "sha256": sha256(new), "archive": "first.jsa"}
        queries = {"explain": "?name=com.acme.Cart", "diff": f"?from={first}", "browse": "?path=com/acme"}
        bodies = {"PUT {ns}": description({"shop.jar": old, "new.jar": new}), "PATCH {loader}": {"merge": ["*.conf"]},
                  "PUT {sha256}": new, "PUT {file}": new, "PUT {archive}": zstd_frame(b"classes"),
                  "PUT retention": {"retention_days": 60}}
        # What deletes goes last, and the namespace last of all.
        order = sorted(self.operations().items(), key=lambda item: (
            ["GET", "POST", "PATCH", "PUT", "DELETE"].index(item[0][0]),
            -len(item[0][1]) if item[0][0] == "DELETE" else len(item[0][1])))
        checked = 0
        for (method, pattern), operation in order:
            success = next(iter(operation["responses"].values()))["content"]
            if "schema" not in success.get("application/json", {}):
                continue
            last = pattern.rsplit("/", 1)[1]
            path = pattern.replace("snapshots/{sha256}", f"snapshots/{first}").format(**values)
            path += queries.get(last, "")
            with self.subTest(method=method, path=path):
                if method == "GET":
                    reply = self.server.get(path, bearer(ADMIN))
                else:
                    reply = self.shop.request(method, path.removeprefix(self.shop.path), bodies.get(f"{method} {last}"))
                self.assertIn(str(reply.status), operation["responses"], reply.body)
                self.assertEqual(self.faults(reply.json(), success["application/json"]["schema"], "answer"), [])
            checked += 1
        self.assertGreater(checked, 25)
        problem = self.server.get("/api/v1/namespaces/shop").json()
        self.assertEqual(self.faults(problem, {"$ref": "#/components/schemas/Problem"}, "problem"), [])
