"""Prometheus metrics. They are counted from log events, so they too can hold no content."""

from collections.abc import Mapping
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ours: dict[str, Any] = {"namespace": "deskhand", "registry": self._registry}
        self._depth = Gauge("queue_depth", "Messages stored and not yet answered", **ours)
        self._age = Gauge("queue_age_seconds", "How long the oldest of them has waited", **ours)
        self._given_up = Gauge("given_up", "Work that was given up in the last 30 days", **ours)
        self._first_text = Histogram("first_text_seconds", "From a stored message to its first text", **ours)
        self._turns = Counter("turns", "Turns, by outcome", ["outcome"], **ours)
        self._tool_errors = Counter("tool_errors", "Failed tool calls", ["tool", "code"], **ours)
        self._tokens = Counter("tokens", "Model tokens", ["kind"], **ours)
        self._cards = Counter("cards", "Cards, by the state they reached", ["state"], **ours)

    def observe(self, event: Mapping[str, Any]) -> None:
        match event:
            case {"event": "turn", "outcome": outcome, "first_text": seconds}:
                self._turns.labels(outcome).inc()
                self._first_text.observe(seconds)
            case {"event": "tool", "tool": tool, "code": str(code)}:
                self._tool_errors.labels(tool, code).inc()
            case {"event": "model", "prompt_tokens": prompt, "completion_tokens": completion}:
                self._tokens.labels("prompt").inc(prompt)
                self._tokens.labels("completion").inc(completion)
            case {"event": "card", "state": state}:
                self._cards.labels(state).inc()

    def render(self, depth: float, age: float, given_up: float) -> bytes:
        self._depth.set(depth)
        self._age.set(age)
        self._given_up.set(given_up)
        return generate_latest(self._registry)
