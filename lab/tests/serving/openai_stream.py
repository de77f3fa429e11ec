"""Prints the pieces of a streamed completion, through the official client."""

import json

from openai import OpenAI

client = OpenAI(base_url="http://127.0.0.1:8000/v1", api_key="unused")
model = client.models.list().data[0].id
stream = client.completions.create(
    model=model, prompt="The capital of France is", max_tokens=12, temperature=0, stream=True
)
print(json.dumps([chunk.choices[0].text for chunk in stream]))
