"""Reads a TOML file that an operator wrote."""

import tomllib
from pathlib import Path
from typing import Any

from bot.errors import SetupError


def read_toml(path: Path, called: str) -> dict[str, Any]:
    """`called` is how a fault names the file."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SetupError(f"{called} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SetupError(f"{called} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{called} cannot be read, as it is not valid TOML: {error}") from None
