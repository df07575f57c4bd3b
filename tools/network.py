"""How every HTTP client gets out: through the company's proxy, trusting its certificate authority."""

import ssl
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Network:
    proxy: str | None = None
    no_proxy: str = ""
    ca_file: Path | None = None

    def proxy_for(self, url: str) -> str | None:
        target = urlsplit(url)
        direct = target.scheme != "https" or proxy_bypass_environment(target.netloc, {"no": self.no_proxy})
        return None if direct else self.proxy

    @property
    def tls(self) -> ssl.SSLContext:
        return _trusting(self.ca_file)


@cache
def _trusting(ca_file: Path | None) -> ssl.SSLContext:
    """The system's authorities, and the private one beside them. Reading them is slow, so it is done once."""
    context = ssl.create_default_context()
    if ca_file:
        context.load_verify_locations(ca_file)
    return context
