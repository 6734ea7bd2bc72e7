"""What a server promises its callers, as lines that a later version may only add to."""

import re

import grpc
import requests
from google.protobuf import descriptor_pb2, descriptor_pool
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)


def routes(server):
    """Each route with its parameters, and the types of its body and its answer."""
    document = requests.get(f"{server.admin_url}/q/openapi?format=json", timeout=20).json()

    def resolved(node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return document["components"][kind][name]

    def types(place, schema):
        schema = resolved(schema)
        for part in schema.get("allOf", []):
            yield from types(place, part)
        if "type" in schema:
            yield f"{place}: {schema['type']} {schema.get('format', '')}".strip()
        if "items" in schema:
            yield from types(f"{place}[]", schema["items"])
        for name, field in schema.get("properties", {}).items():
            yield from types(f"{place}.{name}", field)
            if name in schema.get("required", []):
                yield f"{place}.{name} is required"

    def lines(route, operation):
        yield f"{route} is {operation['operationId']}"
        for parameter in map(resolved, operation.get("parameters", [])):
            yield from types(f"{route} {parameter['in']} {parameter['name']}", parameter["schema"])
        for media, body in operation.get("requestBody", {}).get("content", {}).items():
            yield from types(f"{route} takes {media} ", body.get("schema", {}))
        for status, answer in operation["responses"].items():
            if status.startswith("2"):
                yield f"{route} answers {status}"
                for body in resolved(answer).get("content", {}).values():
                    yield from types(f"{route} answers ", body.get("schema", {}))

    return {
        line
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
        for line in lines(f"{method.upper()} {path}", operation)
    }


def proto(server):
    """Each RPC, and each field with its number and type."""
    with grpc.insecure_channel(f"127.0.0.1:{server.admin_port}") as channel:
        pool = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(channel))
        service = pool.FindServiceByName("hearth.admin.v1.AdminService")
    file = descriptor_pb2.FileDescriptorProto.FromString(service.file.serialized_pb)
    return {
        f"rpc {method.name}({method.input_type.name}) {method.output_type.name}"
        for method in service.methods
    } | {
        f"{message.name}.{field.name} = {field.number}: "
        + ("optional " if field.proto3_optional else "")
        + ("repeated " if field.label == field.LABEL_REPEATED else "")
        + (field.type_name or field.Type.Name(field.type))
        for message in file.message_type
        for field in message.field
    }


def settings(checkout):
    """Each setting with its default, from the page that SettingsTest holds to the code."""
    page = (checkout / "docs" / "configuration.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `(hearth\.[^`]+)` \| (?:`([^`]*)`)?", page)
    return {f"{name}={default}" for name, default in rows}
