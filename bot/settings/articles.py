"""Where the articles are, and how they are searched."""

from typing import Annotated

from pydantic import DirectoryPath, Field

from bot.settings.fields import FromHome, Group, Secret, WebUrl


class ArticleSettings(Group):
    kb_path: Annotated[DirectoryPath, FromHome] | None = None
    kb_sync_seconds: float = Field(600, gt=0, le=86400)

    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    embedding_base_url: WebUrl | None = None
    embedding_api_key: Secret = None

    @property
    def embeds(self) -> bool:
        return self.embedding_model.lower() != "none"
