"""Where the articles are, and how they are searched."""

from typing import Annotated

from pydantic import DirectoryPath

from bot.settings.fields import FromHome, Group


class ArticleSettings(Group):
    kb_path: Annotated[DirectoryPath, FromHome] | None = None
