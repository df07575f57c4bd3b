"""A program that fetches a model from the Hugging Face hub, unless it is cached. `hub.py` runs it.

It reads `[name, proxy, no_proxy, ca_file]` as JSON, and prints the model's folder, or else why it failed.
"""

import json
import sys
from pathlib import Path

import httpx2
import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled

from tools.knowledge.embeddings.layout import POOLING, PROMPTS, TOKENIZER, WEIGHTS
from tools.network import Network


def main() -> int:
    name, proxy, no_proxy, ca_file = json.load(sys.stdin)
    try:
        print(_cached(name) or _download(name, Network(proxy, no_proxy, ca_file and Path(ca_file))))
        return 0
    except HFValidationError:
        print("it is neither a folder nor the name of a model on the hub")
    except OfflineModeIsEnabled:
        print("it is not in the cache, and HF_HUB_OFFLINE is set")
    except HfHubHTTPError as error:
        print(f"it is not a folder, and the hub answered with status {error.response.status_code}")
    except LookupError:
        print(f"the hub has no ONNX file for it ({', '.join(WEIGHTS)})")
    except (httpx2.HTTPError, OSError) as error:
        print(f"it could not be downloaded ({type(error).__name__})")
    return 1


def _cached(name: str) -> str | None:
    if isinstance(hub.try_to_load_from_cache(name, TOKENIZER), str):
        for weights in WEIGHTS:
            if isinstance(path := hub.try_to_load_from_cache(name, weights), str):
                return path.removesuffix(weights)
    return None


def _download(name: str, network: Network) -> str:
    hooks = hub.get_session().event_hooks  # They carry out HF_HUB_OFFLINE.
    proxy = network.proxy_for(hub.constants.ENDPOINT)
    hub.set_client_factory(
        lambda: httpx2.Client(
            verify=network.tls, proxy=proxy, trust_env=False, event_hooks=hooks, follow_redirects=True, timeout=20
        )
    )
    offered = hub.list_repo_files(name)
    if not (weights := next((file for file in WEIGHTS if file in offered), None)):
        raise LookupError
    for file in (TOKENIZER, POOLING, PROMPTS, f"{weights}_data"):
        if file in offered:
            hub.hf_hub_download(name, file)
    return hub.hf_hub_download(name, weights).removesuffix(weights)  # Last, so that its presence means "complete".


if __name__ == "__main__":
    sys.exit(main())
