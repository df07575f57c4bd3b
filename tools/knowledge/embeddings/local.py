"""Vectors from an ONNX model in a folder, computed in this process."""

import asyncio
import hashlib
import json
import os
import sys
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from tools.knowledge.embeddings.embedder import EmbeddingError, Floats, unit
from tools.knowledge.embeddings.layout import POOLING, PROMPTS, TOKENIZER, WEIGHTS

QUESTION_TOKENS = 48
"""Time grows with length, and the point of a question is in its opening. Keywords still see all of it."""
PASSAGE_TOKENS = 512
POOLINGS = {
    "cls": lambda tokens: tokens[0],
    "mean": lambda tokens: tokens.mean(axis=0),
    "lasttoken": lambda tokens: tokens[-1],
}


def background_thread(give_way: bool) -> Executor:
    """Only Linux has a priority for each thread. Elsewhere the whole process would give way."""
    return ThreadPoolExecutor(1, "embedding", lambda: os.nice(10) if give_way and sys.platform == "linux" else None)


class LocalModel:
    def __init__(self, folder: Path, background: Executor) -> None:
        """Blocks while it loads."""
        weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
        if not weights or not (folder / TOKENIZER).is_file():
            raise EmbeddingError(f"its folder needs {TOKENIZER} and one of {', '.join(WEIGHTS)}")
        self._background = background
        self._pooling = _pooling(_configuration(folder / POOLING))
        prompts = _configuration(folder / PROMPTS).get("prompts") or {}
        self._question_prompt = prompts.get("query", "")
        self._passage_prompt = prompts.get("document") or prompts.get("passage", "")
        try:
            self._load(weights, folder / TOKENIZER)
            self._embed(["A trial."], "", QUESTION_TOKENS)
        except Exception as error:  # Neither library has a base class for its errors.
            raise EmbeddingError(f"its files are not a usable embedding model ({type(error).__name__})") from error
        self.identity = f"{_digest(weights)} {_digest(folder / TOKENIZER)} {self._pooling} {prompts}"

    async def questions(self, texts: Sequence[str]) -> Floats:
        return await asyncio.to_thread(self._embed, texts, self._question_prompt, QUESTION_TOKENS)

    async def passages(self, texts: Sequence[str]) -> Floats:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._background, self._embed, texts, self._passage_prompt, PASSAGE_TOKENS)

    def _load(self, weights: Path, tokenizer: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Or it reports to Microsoft, from the import onwards.
        import onnxruntime
        import tokenizers

        tokenizers.set_max_threads(1)
        self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer)).compile()
        self._truncation = tokenizers.Truncation
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Work stays on the calling thread. A pool would spin between calls.
        options.enable_mem_pattern = False  # It keeps a plan, and memory, for every length of text.
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def _embed(self, texts: Sequence[str], prompt: str, limit: int) -> Floats:
        """One text at a time. A quantised model scales by the whole batch, so a vector would depend on its company."""
        return unit(np.array([self._vector(prompt + text, limit) for text in texts], np.float32))

    def _vector(self, text: str, limit: int) -> Any:
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=self._truncation(limit)).ids], np.int64)
        offered = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size)[None],
        }
        [[output]] = self._session.run([self._output], {name: offered[name] for name in self._inputs})
        return output if output.ndim == 1 else POOLINGS[self._pooling](output)


def _configuration(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (OSError, TypeError, ValueError):
        raise EmbeddingError(f"its {path.name} cannot be read") from None


def _pooling(configuration: dict[str, Any]) -> str:
    """Older models set a flag such as `pooling_mode_cls_token`, and newer ones name the mode."""
    flags = [key.split("_")[2] for key, on in configuration.items() if key.startswith("pooling_mode_") and on]
    mode = str(configuration.get("pooling_mode") or " and ".join(flags) or "mean")
    if mode not in POOLINGS:
        raise EmbeddingError(f"it pools by {mode}, which is not one of {', '.join(POOLINGS)}")
    return mode


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
