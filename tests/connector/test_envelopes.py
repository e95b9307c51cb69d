"""Whatever the backend sends, a call gives a typed result or a ConnectorError."""

import asyncio
import json

import httpx
from hypothesis import given, settings
from hypothesis import strategies as st

from connector import Connection, ConnectorError
from tests.support.recordings import BASE_URL, exchange, response

KEY = "ragflow-s3cret"
CALLS = {
    "datasets-list-page-1": lambda client: client.datasets(),
    "dataset-create": lambda client: client.create_dataset("name"),
    "upload-one": lambda client: client.upload("d", "a.pdf", b"x"),
    "progress-done": lambda client: client.list_documents("d", changed_since=1),
    "documents-list-ids": lambda client: client.documents("d", ["x"]),
    "record-read-back": lambda client: client.write_metadata("d", "x", {"a": "b"}),
    "download-unknown": lambda client: client.download("d", "x"),
    "chunks-list": lambda client: client.chunks("d", "x"),
    "retrieval-plain": lambda client: client.retrieve("q", ["d"]),
    "chats-list": lambda client: client.chats(),
    "sessions-list": lambda client: client.sessions("c"),
    "completion-old-route": lambda client: client.complete("c", "s", "q"),
    "wrong-key": lambda client: client.check_key(),
}

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just(KEY),
    lambda inner: (
        st.lists(inner, max_size=5)
        | st.dictionaries(st.sampled_from(["id", "code", "data", "chunks", "role"]), inner)
    ),
    max_leaves=6,
)


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


@st.composite
def damaged_replies(draw):
    """A recorded reply with a few values replaced, perhaps cut short, under any status."""
    name = draw(st.sampled_from(list(CALLS)))
    body = exchange(name)["body"]
    for _ in range(draw(st.integers(1, 3))):
        holder, key = draw(st.sampled_from(list(places(body))))
        holder[key] = draw(values)
    content = json.dumps(body).encode()
    if draw(st.integers(0, 9)) == 9:
        content = content[: draw(st.integers(0, len(content)))] + draw(st.binary(max_size=4))
    return name, draw(st.sampled_from([200] * 12 + [204, 302, 401, 404, 500])), content


@settings(max_examples=250)
@given(reply=damaged_replies())
def test_no_reply_raises_anything_but_a_connector_error(reply):
    name, status, content = reply

    def answer(request):
        if request.url.path.endswith("/version"):
            return response("version")
        return httpx.Response(status, content=content, headers={"content-type": "application/json"})

    client = Connection(BASE_URL, transport=httpx.MockTransport(answer)).client(KEY)
    try:
        asyncio.run(CALLS[name](client))
    except ConnectorError as error:
        assert KEY not in str(error)
        assert len(str(error)) < 800
