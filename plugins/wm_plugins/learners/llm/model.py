"""One question to Anthropic's API, with an answer in a given shape."""

from __future__ import annotations

import json
from typing import NamedTuple

import wm

_MAX_OUTPUT_TOKENS = 4000
_TIMEOUT_SECONDS = 90
_TOO_LARGE = 413


class Question(NamedTuple):
    model: str
    instructions: str
    schema: wm.Json
    material: str
    """Masked already."""


class Answer(NamedTuple):
    content: wm.Json
    """Empty if the model gave nothing of use, which asking again would not mend."""
    input_tokens: int = 0
    output_tokens: int = 0


def ask(key: str, question: Question) -> Answer:
    """Raises WmError where a later attempt could succeed."""
    import anthropic

    seconds = min(_TIMEOUT_SECONDS, wm.current_operation().time_left())
    # The key is for the API alone, and a redirect would take it along.
    transport = anthropic.DefaultHttpxClient(follow_redirects=False)
    try:
        with anthropic.Anthropic(api_key=key, timeout=seconds, http_client=transport) as client:
            message = client.messages.create(
                model=question.model,
                max_tokens=_MAX_OUTPUT_TOKENS,
                system=question.instructions,
                messages=[{"role": "user", "content": question.material}],
                output_config={"format": {"type": "json_schema", "schema": dict(question.schema)}},
            )
    except anthropic.APIStatusError as error:
        if error.status_code == _TOO_LARGE:
            return Answer({})
        raise wm.WmError(_explained(error.status_code, error.body, question)) from error
    except anthropic.APIError as error:
        raise wm.WmError(f"Anthropic's API could not be reached: {error}") from error
    if not isinstance(message, anthropic.types.Message):
        raise wm.WmError("The answer is not from Anthropic's API. Check ANTHROPIC_BASE_URL.")
    written = "".join(block.text for block in message.content if block.type == "text")
    usage = message.usage
    return Answer(_content(written, question.schema), usage.input_tokens, usage.output_tokens)


def _content(written: str, schema: wm.Json) -> wm.Json:
    import jsonschema  # type: ignore[import-untyped]

    try:
        content: wm.Json = json.loads(written)
        jsonschema.validate(content, schema)
    except (ValueError, jsonschema.ValidationError):  # a refusal, or an answer that was cut short
        return {}
    return content


def _explained(status: int, body: object, question: Question) -> str:
    advice = {
        401: "Check ANTHROPIC_API_KEY.",
        403: "Check what ANTHROPIC_API_KEY may use.",
        404: f"Name another model than {question.model}: see .env.example.",
    }
    error = body.get("error") if isinstance(body, dict) else None
    message = str(error.get("message"))[:300] if isinstance(error, dict) else "no message"
    next_step = advice.get(status, "What waits is kept for the next try.")
    return wm.mask_text(f"Anthropic's API answered {status} ({message}). {next_step}")


def object_of(**properties: wm.Json) -> wm.Json:
    """A JSON schema in the strict form that structured output needs."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def list_of(item: wm.Json) -> wm.Json:
    return {"type": "array", "items": item}


def text(description: str) -> wm.Json:
    return {"type": "string", "description": description}
