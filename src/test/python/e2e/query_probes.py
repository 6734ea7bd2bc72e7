"""Ways to read the history of queries and a session's output."""

import json

from google.protobuf import descriptor_pool, json_format, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from harness import eventually

SERVICE = "hearth.admin.v1.QueryService"


def queries_of(admin, spark, **filters):
    params = {"sessionId": spark.session_id, "pageSize": 1000, **filters}
    return admin("GET", "/queries", params=params).json()["queries"]


def detail(admin, query):
    return admin("GET", f"/queries/{query['queryId']}").json()


def await_query(admin, spark, wanted=lambda query: True, **filters):
    """The details of the session's newest query of which wanted holds."""

    def find():
        details = (detail(admin, query) for query in queries_of(admin, spark, **filters))
        # A client's errand is listed while it runs, and may be gone by now.
        return next((one for one in details if "queryId" in one and wanted(one)), None)

    try:
        return eventually(find, 20)
    except AssertionError:
        seen = [detail(admin, query) for query in queries_of(admin, spark)]
        raise AssertionError(f"None is as wanted of {json.dumps(seen, indent=1)}") from None


def waits_for(reason):
    return lambda query: query.get("waitingFor", {}).get("reason") == reason


def output_of(admin, spark, user="ada", after=0):
    params = {"user": user, "after": after}
    return admin("GET", f"/sessions/{spark.session_id}/output", params=params).json()


def texts_of(admin, spark, user="ada"):
    return [line["text"] for line in output_of(admin, spark, user)["lines"]]


def rpc_caller(reflection_channel):
    """Calls QueryService with dictionaries in the spelling of REST."""
    pool = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(reflection_channel))
    methods = pool.FindServiceByName(SERVICE).methods_by_name

    def call(channel, name, **fields):
        request = message_factory.GetMessageClass(methods[name].input_type)()
        request = json_format.ParseDict(fields, request).SerializeToString()
        answer = channel.unary_unary(f"/{SERVICE}/{name}")(request, timeout=30)
        return json_format.MessageToDict(
            message_factory.GetMessageClass(methods[name].output_type).FromString(answer),
            always_print_fields_with_no_presence=True,
        )

    return call
