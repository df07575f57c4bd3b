"""Attachments: `files.info`."""

from bot.playground.api.call import Call, Refusal
from bot.playground.blocks import Json


def info(call: Call) -> Json:
    file = call.files.get(call.required("file"))
    if file is None:
        raise Refusal("file_not_found")
    return {"file": file.entry()}
