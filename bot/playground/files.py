"""A file that someone attached, and the two shapes in which Slack describes it."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import quote

from bot.playground.blocks import Json


@dataclass(frozen=True)
class File:
    id: str
    name: str
    data: bytes = field(repr=False)
    mimetype: str
    origin: str

    def entry(self) -> Json:
        folder, name = f"{self.origin}/files-pri/{self.id}", quote(self.name, safe="")
        return {
            "id": self.id,
            "name": self.name,
            "title": self.name,
            "mimetype": self.mimetype,
            "filetype": "text" if self.mimetype == "text/plain" else PurePosixPath(self.name).suffix[1:] or "binary",
            "size": len(self.data),
            "mode": "hosted",
            "is_external": False,
            "url_private": f"{folder}/{name}",
            "url_private_download": f"{folder}/download/{name}",
            "permalink": f"https://playground.slack.invalid/files/{self.id}/{name}",
            "file_access": "visible",
        }

    def stub(self) -> Json:
        return {"id": self.id, "mode": "file_access", "file_access": "check_file_info"}


Files = dict[str, File]
