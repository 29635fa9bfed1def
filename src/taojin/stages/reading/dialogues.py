"""Fine-tuning records: Alpaca-style fields, and lists of messages.

Each string of the dialogue becomes a segment, named by its path in the record, and leaves an empty string behind.
Export puts it back there.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from taojin.hashing import hash_values
from taojin.store.fields import to_json


@lru_cache(maxsize=4096)
def canonical(name: str) -> str:
    """Field names match in any letter case, and with stray spaces."""
    return name.strip().casefold().replace(" ", "_").replace("-", "_")


def _each(**groups: str) -> dict[str, str]:
    return {name: role for role, names in groups.items() for name in names.split()}


# In the order in which they are read. `turns` is a list in which each item says, or shows by its place, who speaks.
FIELD_ROLES = _each(
    system="system system_prompt",
    turns="history messages conversations conversation dialog dialogue turns 对话",
    context="context passage background image images 背景 上下文 choices options 选项 a b c d e",
    prompt="instruction input inputs prompt question query 指令 输入 问题 提问",
    reply="output outputs response completion answer target targets chosen rejected 输出 回答 答案 回复",
)
_SPEAKERS = _each(
    system="system developer",
    prompt="user human prompter q 用户 tool function observation",
    reply="assistant gpt bot model chatgpt ai a 助手 function_call",
)
_WHO = ("role", "from", "speaker")
_WHAT = ("content", "value", "text")
_PICTURES = ("image", "images", "image_url")
_CALLS = ("tool_calls", "function_call")

type Found = tuple[Any, Any, str, str]
"""A string as `holder[key]`, with its path and role.

What is not text but tells two dialogues apart, such as a tool call, a picture or a number, gives a string with no
path. It is judged with the rest, and the record keeps the original.
"""


def dialogue_fields(fields: tuple[str, ...]) -> list[tuple[str, str]]:
    """The fields of a dialogue and their roles, or nothing if these fields do not make one."""
    order = list(FIELD_ROLES)
    named = sorted((f for f in fields if canonical(f) in FIELD_ROLES), key=lambda f: order.index(canonical(f)))
    roles = [FIELD_ROLES[canonical(field)] for field in named]
    is_dialogue = "turns" in roles or (
        "reply" in roles and len(roles) - sum(map(roles.count, ("system", "context"))) > 1
    )
    roles = ["prompt" if role == "context" else role for role in roles]
    return list(zip(named, roles, strict=True)) if is_dialogue else []


def strings(holder: Any, key: Any, path: str, role: str) -> Iterator[Found]:
    value = holder[key]
    own = canonical(key) if isinstance(key, str) else ""
    if own in _PICTURES or own in _CALLS or isinstance(value, int | float):
        if value or value == 0:
            shown = hash_values(to_json(value))[:12] if own in _PICTURES else to_json(value)
            yield [shown], 0, "", "reply" if own in _CALLS else "prompt" if role == "turns" else role
    elif isinstance(value, str):
        if value:
            yield holder, key, path, "prompt" if role == "turns" else role
    elif isinstance(value, list):
        for i, item in enumerate(value):
            by_place = ("prompt", "reply")[i % 2] if role == "turns" and not isinstance(item, list) else role
            yield from strings(value, i, f"{path}/{i}", by_place)
    elif isinstance(value, dict):
        speaker = next((value[name] for name in value if canonical(name) in _WHO), None)
        role = _SPEAKERS.get(canonical(speaker), role) if isinstance(speaker, str) else role
        for name in value:
            plain = canonical(name)
            is_own = plain in (*_WHAT, *_PICTURES, *_CALLS)
            if inner := role if is_own else _SPEAKERS.get(plain) or FIELD_ROLES.get(plain):
                yield from strings(value, name, f"{path}/{name}", "prompt" if inner == "context" else inner)
