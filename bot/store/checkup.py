"""Whether a Redis will keep what it is given."""

from typing import Any

from redis.asyncio import Redis
from redis.exceptions import ResponseError

from bot.errors import SetupError
from tools.findings import Finding

OLDEST = (7, 0)


async def check_redis(redis: Redis) -> list[Finding]:
    """By INFO, since hosted services refuse CONFIG."""
    try:
        info: dict[str, Any] = await redis.info()
    except ResponseError:
        return [Finding("warning", "Redis refuses INFO, so its persistence and eviction cannot be checked.")]
    return [_version(str(info.get("redis_version", "7.0"))), _eviction(info), _persistence(info)]


def _version(version: str) -> Finding:
    if tuple(int(part) for part in version.split(".")[:2]) < OLDEST:
        return Finding("fault", f"Redis {version} is too old.", "Use Redis or Valkey 7 or newer.")
    return Finding("ok", "Redis is reachable.")


def _eviction(info: dict[str, Any]) -> Finding:
    policy, fix = info.get("maxmemory_policy", "noeviction"), "Set maxmemory-policy to noeviction."
    if policy.startswith("allkeys"):
        return Finding("fault", f"Redis's policy {policy} evicts keys that have no expiry, such as tickets.", fix)
    if policy != "noeviction":
        return Finding("warning", f"When Redis is full, its policy {policy} drops conversations and cards.", fix)
    return Finding("ok", "It evicts nothing.")


def _persistence(info: dict[str, Any]) -> Finding:
    if info.get("aof_enabled"):
        return Finding("ok", "Its append-only file is on.")
    return Finding("fault", "Its append-only file is off, so a restart loses recent writes.", "Set appendonly to yes.")


async def refuse_unfit(redis: Redis) -> None:
    """Persistence is left to `doctor`: a hosted service may keep data by means that INFO does not show."""
    for finding in (await check_redis(redis))[:2]:
        if finding.verdict == "fault":
            raise SetupError(f"REDIS_URL: {finding.text} {finding.fix}")
