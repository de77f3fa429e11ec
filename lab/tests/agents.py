"""What coding agents need of the API, checked with the real openai and anthropic clients.

Each function takes the base URL that `connect` prints, which ends in /v1. Retries are off, so
that one failed request fails the test.
"""

import uuid

import anthropic
import openai
import pytest

PROMPT = "Write a long story about a lighthouse. Once upon a time"
QUESTION = [{"role": "user", "content": PROMPT}]
TOKENS = 16
SECONDS = 300


def openai_client(url: str, key: str) -> openai.OpenAI:
    return openai.OpenAI(base_url=url, api_key=key, max_retries=0, timeout=SECONDS)


def anthropic_client(url: str, key: str) -> anthropic.Anthropic:
    root = url.removesuffix("/v1")
    return anthropic.Anthropic(base_url=root, api_key=key, max_retries=0, timeout=SECONDS)


def served_model(url: str, key: str) -> str:
    with openai_client(url, key) as client:
        return client.models.list().data[0].id


def chat_completions_stream(url: str, key: str) -> None:
    with openai_client(url, key) as client:
        stream = client.chat.completions.create(
            model=served_model(url, key),
            messages=QUESTION,
            max_tokens=TOKENS,
            temperature=0,
            stream=True,
        )
        choices = [choice for chunk in stream for choice in chunk.choices]
    assert sum(bool(choice.delta.content) for choice in choices) > 2, choices
    assert choices[-1].finish_reason in ("stop", "length"), choices


def responses_stream(url: str, key: str) -> None:
    with openai_client(url, key) as client:
        stream = client.responses.create(
            model=served_model(url, key),
            input=PROMPT,
            max_output_tokens=TOKENS,
            temperature=0,
            stream=True,
        )
        events = list(stream)
    pieces = [event.delta for event in events if event.type == "response.output_text.delta"]
    assert len(pieces) > 2, events
    # An answer that reaches its token limit may be called incomplete.
    assert events[-1].type in ("response.completed", "response.incomplete"), events
    assert events[-1].response.output_text.strip() == "".join(pieces).strip()


def messages_stream(url: str, key: str) -> None:
    with (
        anthropic_client(url, key) as client,
        client.messages.stream(
            model=served_model(url, key),
            messages=QUESTION,
            max_tokens=TOKENS,
            extra_body={"temperature": 0},
        ) as stream,
    ):
        kinds = [event.type for event in stream]
        message = stream.get_final_message()
    assert kinds.count("text") > 2, kinds
    assert (kinds[0], kinds[-1]) == ("message_start", "message_stop"), kinds
    assert message.stop_reason in ("end_turn", "max_tokens"), message


def second_turn_is_cached(url: str, key: str) -> None:
    """The conversation opens with new text, so no earlier request can have cached it."""
    messages = [{"role": "user", "content": f"{uuid.uuid4()} {'One more line. ' * 70}{PROMPT}"}]
    with openai_client(url, key) as client:
        options = {"model": served_model(url, key), "max_tokens": 4, "temperature": 0}
        first = client.chat.completions.create(messages=messages, **options)
        messages.append({"role": "assistant", "content": first.choices[0].message.content})
        messages.append({"role": "user", "content": "Go on."})
        second = client.chat.completions.create(messages=messages, **options)
    half = first.usage.prompt_tokens / 2
    assert cached_tokens(first) < half < cached_tokens(second), (first.usage, second.usage)


def cached_tokens(completion: openai.types.chat.ChatCompletion) -> int:
    details = completion.usage.prompt_tokens_details
    return details.cached_tokens if details else 0


def wrong_key_is_refused(url: str, key: str) -> None:
    model, wrong = served_model(url, key), f"not-{key}"
    with openai_client(url, wrong) as client:
        with pytest.raises(openai.AuthenticationError):
            client.chat.completions.create(model=model, messages=QUESTION, max_tokens=1)
        with pytest.raises(openai.AuthenticationError):
            client.responses.create(model=model, input=PROMPT, max_output_tokens=TOKENS)
    with anthropic_client(url, wrong) as client, pytest.raises(anthropic.AuthenticationError):
        client.messages.create(model=model, messages=QUESTION, max_tokens=1)


CHECKS = (
    chat_completions_stream,
    responses_stream,
    messages_stream,
    second_turn_is_cached,
    wrong_key_is_refused,
)
