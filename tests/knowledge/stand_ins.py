"""Stand-ins for the search tests: a source, an `/embeddings` endpoint, and a tiny ONNX model, with its hub."""

import asyncio
import hashlib
import json
import re
from contextlib import asynccontextmanager

import numpy as np
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.support.people import eventually
from tools.knowledge.embeddings.calibration import TRANSLATIONS
from tools.knowledge.source import Article, SourceError

PAYROLL = Article("Payroll", "https://wiki.test/payroll", "Salaries are paid monthly.")
PARKING = Article("Parking", "https://wiki.test/parking", "Permits are renewed monthly, at the gate house.")
SAME_MEANING = {"tunnel": "vpn", "paper": "printer", "隧道": "vpn"}


class Shelf:
    """A source whose `items` the test changes. None makes it fail."""

    def __init__(self, items, name="shelf", remote=False):
        self.items, self.name, self.remote = items, name, remote
        self.reads = 0
        self.open = asyncio.Event()
        self.open.set()

    async def read(self):
        self.reads += 1
        items = self.items
        await self.open.wait()
        if items is None:
            raise SourceError("The shelf fell down.")
        return items

    async def check(self):
        return []


class Embeddings:
    """A bag of words in which a few are synonyms. `texts` are all that it was asked for."""

    def __init__(self):
        self.texts, self.keys = [], set()
        self.multilingual = False
        self.width = 256
        self.reply = None
        self.open = asyncio.Event()
        self.open.set()

    async def handle(self, request):
        texts = (await request.json())["input"]
        self.keys.add(request.headers["Authorization"])
        self.texts += texts
        await self.open.wait()
        if self.reply:
            return self.reply()
        data = [{"index": at, "embedding": self.vector(text)} for at, text in enumerate(texts)]
        return web.json_response({"data": data[::-1]})

    def vector(self, text):
        if self.multilingual:
            text = {chinese: english for english, chinese in TRANSLATIONS.items()}.get(text, text)
        vector = [0] * self.width
        for word in re.findall(r"\w+", text.lower()):
            vector[int(hashlib.md5(SAME_MEANING.get(word, word).encode()).hexdigest(), 16) % self.width] += 1
        return vector


@asynccontextmanager
async def served(routes, ssl=None):
    application = web.Application()
    application.add_routes(routes)
    server = TestServer(application, host="127.0.0.1")
    await server.start_server(ssl=ssl)
    try:
        yield str(server.make_url("")).rstrip("/")
    finally:
        await server.close()


def write_model(folder, pooling=None, prompts=None):
    """Its vector for a token is that token's axis. The vocabulary is [UNK], vpn, printer and query."""
    from onnx import TensorProto, helper, numpy_helper, save

    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["batch", "tokens", 4])],
        [numpy_helper.from_array(np.eye(4, dtype=np.float32), "table")],
    )
    (folder / "onnx").mkdir(parents=True)
    save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), folder / "onnx/model.onnx"
    )
    words = {"type": "WordLevel", "vocab": {"[UNK]": 0, "vpn": 1, "printer": 2, "query": 3}, "unk_token": "[UNK]"}
    files = {
        "tokenizer.json": {"version": "1.0", "pre_tokenizer": {"type": "Whitespace"}, "model": words},
        "1_Pooling/config.json": pooling,
        "config_sentence_transformers.json": prompts and {"prompts": prompts},
    }
    for name, content in files.items():
        if content:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(json.dumps(content))
    return folder


def hub_routes(folder):
    """The hub's routes for one model, `acme/tiny`."""
    files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    async def tree(_):
        listed = [{"type": "file", "path": name, "size": len(data), "oid": "0" * 40} for name, data in files.items()]
        return web.json_response(listed)

    async def file(request):
        data = files[request.match_info["name"]]
        return web.Response(body=data, headers={"X-Repo-Commit": "1" * 40, "ETag": hashlib.sha1(data).hexdigest()})

    return [web.get("/api/models/acme/tiny/tree/main", tree), web.get("/acme/tiny/resolve/{_}/{name:.+}", file)]


async def found(knowledge, query, top_k=5):
    return [passage.source for passage in await knowledge.search(query, top_k)]


async def comes_to_find(knowledge, query, expected):
    async def finds():
        return knowledge.ready and await found(knowledge, query) == expected

    await eventually(finds)
