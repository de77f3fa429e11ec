"""Asks the image's vLLM whether it would serve: rehearse.py CONFIG vllm serve ARGUMENT...

CONFIG holds names from the model's configuration. They are only looked up, so the model's own code
never runs here. Only vLLM's own objections count as refusals: a vLLM that is built otherwise ends
this with an exception, and so without an answer.
"""

import argparse
import contextlib
import functools
import importlib
import io
import json
import sys
from typing import Any


class Refused(Exception):
    def __init__(self, kind: str, why: object) -> None:
        super().__init__(f"{kind}: {' '.join(str(why).split())[:1000]}")


def find(name: str, *modules: str) -> Any:
    """vLLM moves its classes from release to release."""
    for module in modules:
        with contextlib.suppress(ImportError, AttributeError):
            return getattr(importlib.import_module(module), name)
    raise ImportError(f"{name} is in none of {modules}")


@functools.cache
def serve_command() -> tuple[Any, Any]:
    """The parser of `vllm serve`, and its check of what was parsed."""
    serve = importlib.import_module("vllm.entrypoints.cli.serve").ServeSubcommand()
    parser = find("FlexibleArgumentParser", "vllm.utils.argparse_utils", "vllm.utils")()
    serve.subparser_init(parser.add_subparsers(dest="subparser"))
    return parser, serve.validate


def parse(words: list[str]) -> argparse.Namespace:
    parser, validate = serve_command()
    said = io.StringIO()
    try:
        with contextlib.redirect_stderr(said):
            options: argparse.Namespace = parser.parse_args(words)
        validate(options)
    except SystemExit:
        raise Refused("arguments", said.getvalue().rpartition(": error: ")[2]) from None
    except (TypeError, ValueError) as error:
        raise Refused("arguments", error) from None
    return options


def check_model(options: argparse.Namespace, config: dict[str, Any]) -> None:
    given = vars(options)
    overrides = str(given.get("hf_overrides"))
    if given.get("hf_config_path") or given.get("config_format") not in ("auto", "hf"):
        return
    trusted = given.get("trust_remote_code")
    if not trusted and "model_type" not in overrides:
        if config["configCode"] and not is_known_type(config["modelType"]):
            raise needs_code(f"the model type {config['modelType']}")
        if config["tokenizerCode"] and not has_tokenizer(options, config):
            raise needs_code(f"the tokenizer {config['tokenizerClass']}")
    decided_elsewhere = (
        "architectures" in overrides
        or given.get("model_class_overrides")
        or given.get("model_impl") not in ("auto", "vllm")
        or (config["modelCode"] and trusted)
    )
    names = config["architectures"]
    if names and not decided_elsewhere and not any(map(is_known, names)):
        if config["modelCode"]:
            raise needs_code(f"the architecture {' or '.join(names)}")
        raise Refused("architecture", f"Neither vLLM nor Transformers has {' or '.join(names)}")


def check_draft(names: list[str]) -> None:
    if names and not any(map(is_known, names)):
        raise Refused("architecture", f"Neither vLLM nor Transformers has {' or '.join(names)}")


def needs_code(part: str) -> Refused:
    return Refused("code", f"Its auto_map names code for {part}, which the image does not have.")


def is_known_type(model_type: str) -> bool:
    of_vllm = find("_CONFIG_REGISTRY", "vllm.transformers_utils.config")
    others = find("CONFIG_MAPPING_NAMES", "transformers.models.auto.configuration_auto")
    return model_type in of_vllm or model_type in others


def has_tokenizer(options: argparse.Namespace, config: dict[str, Any]) -> bool:
    given = vars(options)
    if given.get("tokenizer") or given.get("tokenizer_mode") not in ("auto", "hf", "slow"):
        return True
    by_name = find("tokenizer_class_from_name", "transformers.models.auto.tokenization_auto")
    return by_name(config["tokenizerClass"]) is not None or (
        config["tokenizerJson"] and is_known_type(config["modelType"])
    )


def is_known(architecture: str) -> bool:
    registry = find("ModelRegistry", "vllm.model_executor.models.registry")
    # vLLM also takes a name that differs from a known one only in its task.
    normalize = getattr(registry, "_normalize_arch", lambda name, _: name)
    if normalize(architecture, None) in registry.get_supported_archs():
        return True
    return hasattr(importlib.import_module("transformers"), architecture)


def check_parsers(options: argparse.Namespace) -> None:
    """argparse takes any name for these, and the server objects only as it starts."""
    given = vars(options)
    if given.get("enable_auto_tool_choice") and not given.get("tool_parser_plugin"):
        tools = find(
            "ToolParserManager", "vllm.tool_parsers", "vllm.entrypoints.openai.tool_parsers"
        )
        require_among("--tool-call-parser", options.tool_call_parser, tools.list_registered())
    if given.get("reasoning_parser") and not given.get("reasoning_parser_plugin"):
        reasoning = find("ReasoningParserManager", "vllm.reasoning")
        require_among("--reasoning-parser", options.reasoning_parser, reasoning.list_registered())


def require_among(option: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise Refused("arguments", f"{option}: {name} is not among {', '.join(sorted(known))}")


if __name__ == "__main__":
    try:
        parsed = parse(sys.argv[3:])
        described = json.loads(sys.argv[1])
        check_model(parsed, described)
        check_draft(described.get("draftArchitectures", []))
        check_parsers(parsed)
        print("\nrehearsal: passed")
    except Refused as refusal:
        print(f"\nrehearsal: refused {refusal}")
