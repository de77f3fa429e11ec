"""Hands each line of standard input, a command as JSON, to vLLM's own parser and name lists."""

import json
import sys

from vllm.entrypoints.cli.serve import ServeSubcommand
from vllm.reasoning import ReasoningParserManager
from vllm.tool_parsers import ToolParserManager
from vllm.utils.argparse_utils import FlexibleArgumentParser
from vllm.v1.attention.backends.registry import AttentionBackendEnum

parser = FlexibleArgumentParser()
serve = ServeSubcommand()
serve.subparser_init(parser.add_subparsers(dest="subparser"))


def accepted(words):
    try:
        options = parser.parse_args(words[1:])
    except SystemExit:
        return False
    serve.validate(options)
    names = (
        (options.tool_call_parser, ToolParserManager.list_registered()),
        (options.reasoning_parser, ReasoningParserManager.list_registered()),
        (options.attention_backend, AttentionBackendEnum.__members__),
    )
    return all(not name or name in known for name, known in names)


print(json.dumps([accepted(json.loads(line)) for line in sys.stdin]))
