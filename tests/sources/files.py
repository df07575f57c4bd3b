"""Writes documents into a folder, and reads them back as articles."""

from tools.knowledge.folder import Folder


async def read(folder, files, base_url=None):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return await Folder(folder, base_url).read()
