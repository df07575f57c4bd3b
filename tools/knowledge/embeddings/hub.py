"""Finds the folder of a model, downloading it if need be."""

import asyncio
import json
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE
from pathlib import Path

from tools.knowledge.embeddings.embedder import EmbeddingError
from tools.network import Network


async def folder_of(name: str, network: Network) -> Path:
    """The hub's client blocks, and a thread cannot be cancelled. So it gets a process, which shutdown can end."""
    if os.path.isdir(folder := os.path.expanduser(name)):  # noqa: ASYNC240, PTH111, PTH112 (these never raise)
        return Path(folder)
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "tools.knowledge.embeddings.download"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        # Xet transfers use an HTTP client of their own, which knows neither our proxy nor our authority.
        env={**os.environ, "HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"},
    )
    request = json.dumps([name, network.proxy, network.no_proxy, network.ca_file], default=str)
    try:
        output, _ = await process.communicate(request.encode())
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    said = os.fsdecode(output).strip()
    if process.returncode:
        raise EmbeddingError(said or "it could not be downloaded")
    return Path(said)
