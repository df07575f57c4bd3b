"""Fetches what people attach: images for the model to see, and small text files."""

import asyncio
import base64
from dataclasses import dataclass
from urllib.parse import urlsplit

import aiohttp

from bot.slack.api import SlackApi, SlackDown, SlackRefused
from bot.slack.payloads import File
from bot.slack.secrets import mask_secrets
from tools.network import Network

MOST_FILES = 4
IMAGE_BYTES = 5_000_000
TEXT_BYTES = 1_000_000
TEXT_CHARACTERS = 8000
IMAGE_TYPES = {"image/png", "image/jpeg", "image/gif", "image/webp"}
TEXT_TYPES = {
    f"application/{kind}"
    for kind in ("json", "xml", "yaml", "x-yaml", "toml", "sql", "javascript", "x-sh", "x-shellscript", "octet-stream")
}


@dataclass(frozen=True)
class Attachment:
    name: str
    image: str = ""
    """A data URL."""
    text: str = ""
    masked: bool = False
    problem: str = ""
    """Why it was not read, as the name of a phrase."""


@dataclass(frozen=True)
class Files:
    api: SlackApi
    network: Network
    images: bool

    async def read(self, files: list[File]) -> list[Attachment]:
        fetched = await asyncio.gather(*map(self._read, files[:MOST_FILES]))
        return [*fetched, *(Attachment(file.name, problem="too_many") for file in files[MOST_FILES:])]

    async def _read(self, file: File) -> Attachment:
        try:
            if not file.url_private and file.id:  # Slack sometimes sends only a stub.
                file = File.model_validate((await self.api.call("files.info", file=file.id))["file"])
            if problem := self._problem(file):
                return Attachment(file.name, problem=problem)
            content = await self._download(file)
            if file.mimetype in IMAGE_TYPES:
                return Attachment(file.name, image=f"data:{file.mimetype};base64,{base64.b64encode(content).decode()}")
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            return Attachment(file.name, problem="not_text")
        except (SlackRefused, SlackDown, aiohttp.ClientError, TimeoutError, PermissionError):
            return Attachment(file.name, problem="unavailable")
        if "\0" in text:
            return Attachment(file.name, problem="not_text")
        text, masked = await asyncio.to_thread(mask_secrets, text.replace("\r\n", "\n"))
        ending = text if len(text) <= TEXT_CHARACTERS else f"[…]\n{text[-TEXT_CHARACTERS:]}"  # A log's news is last.
        return Attachment(file.name, text=ending, masked=masked)

    def _problem(self, file: File) -> str:
        # Our token goes to Slack's file host alone, or to the stand-in that SLACK_API_URL names.
        origin, api = urlsplit(file.url_private)[:2], urlsplit(self.api.client.base_url)[:2]
        if origin != (("https", "files.slack.com") if api[1] == "slack.com" else api):
            return "unavailable"
        if file.mimetype.startswith("image/"):
            if not self.images or file.mimetype not in IMAGE_TYPES:
                return "no_images"
        elif file.mimetype == "text/html" or not (file.mimetype.startswith("text/") or file.mimetype in TEXT_TYPES):
            return "not_text"
        return "too_large" if file.size > _limit(file) else ""

    async def _download(self, file: File) -> bytes:
        session, content = self.api.client.session, bytearray()
        assert session
        async with session.get(
            file.url_private,
            headers={"Authorization": f"Bearer {self.api.client.token}"},
            proxy=self.network.proxy_for(file.url_private),
            allow_redirects=False,
        ) as response:
            # Without access, Slack serves its sign-in page with status 200.
            if response.status != 200 or response.content_type == "text/html":
                raise PermissionError
            async for piece in response.content.iter_any():
                content += piece
                if len(content) > _limit(file):
                    raise PermissionError
        return bytes(content)


def _limit(file: File) -> int:
    return IMAGE_BYTES if file.mimetype in IMAGE_TYPES else TEXT_BYTES
