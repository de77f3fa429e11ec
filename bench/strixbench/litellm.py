"""LiteLLM's proxy, as a peer of the gateway."""

import json
import sys
from pathlib import Path

from strixbench.supplies import BENCH
from strixlab.cache import cached
from strixlab.commands import Word
from strixlab.gateway import MODEL
from strixlab.tools import create_environment

REQUIREMENTS = BENCH / "gateway-requirements.txt"
VERSION = REQUIREMENTS.read_text().strip().partition("==")[2]
# It would otherwise fetch these from the internet.
LOCAL_COPIES = (
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
    "AUTOROUTER_PRESETS",
)


def command(folder: Path, port: int, engine_port: int, key: str) -> list[Word]:
    """Writes its settings into the folder: one worker, a master key and no database."""
    engine = {"model": f"openai/{MODEL}", "api_base": f"http://127.0.0.1:{engine_port}/v1"}
    settings = {
        "model_list": [{"model_name": MODEL, "litellm_params": engine | {"api_key": "unused"}}],
        "general_settings": {"master_key": key},
    }
    file = folder / "litellm.yaml"
    file.write_text(json.dumps(settings))
    variables = [f"LITELLM_LOCAL_{name}=True" for name in LOCAL_COPIES]
    variables += ["LITELLM_TELEMETRY_DISABLED=True", "LITELLM_MODE=PRODUCTION", "LITELLM_LOG=ERROR"]
    options: list[Word] = ["--host", "127.0.0.1", "--port", port, "--num_workers", 1]
    return ["env", f"HOME={folder}", *variables, program(), "--config", file, *options]


def program() -> Path:
    def install(folder: Path) -> None:
        create_environment(folder, "--no-compile", "--requirement", REQUIREMENTS)

    return cached("litellm", [REQUIREMENTS, sys.version], install) / "bin" / "litellm"
