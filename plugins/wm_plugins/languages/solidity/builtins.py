"""What the compiler provides, in any of its versions.

Each name has the type of its value: "T()" for a function that gives a T, and "" if that varies.
"""

from __future__ import annotations

import re
from typing import Final

from wm import UNKNOWN, Container, Values

NUMBER: Final = "number"
"""An integer or a fixed array of bytes, of a size that is not tracked."""

GLOBALS: Final = {
    **{name: name for name in ("abi", "block", "msg", "tx")},
    **dict.fromkeys(("keccak256", "sha256", "sha3", "blockhash", "blobhash"), "bytes32()"),
    **dict.fromkeys(("addmod", "mulmod", "gasleft", "erc7201"), "uint256()"),
    **dict.fromkeys(("assert", "require", "revert", "selfdestruct", "suicide", "throw", "_"), ""),
    **dict.fromkeys(("log0", "log1", "log2", "log3", "log4", "this", "super", "type"), ""),
    "ecrecover": "address()",
    "ripemd160": "bytes20()",
    "now": "uint256",
}
_OF_ARRAYS = {"length": "uint256", "push": "", "pop": ""}
_OF_BLOCKS = ("basefee", "blobbasefee", "chainid", "difficulty", "gaslimit", "number", "prevrandao")
_ENCODERS = ("encode", "encodePacked", "encodeCall", "encodeWithSelector", "encodeWithSignature")
_MEMBERS: Final[dict[str, dict[str, str]]] = {
    "abi": {**dict.fromkeys(_ENCODERS, "bytes()"), "decode": ""},
    "block": {
        **dict.fromkeys((*_OF_BLOCKS, "timestamp"), "uint256"),
        "coinbase": "address",
        "blockhash": "bytes32()",
        "slotnum": NUMBER,
    },
    "msg": {"data": "bytes", "sender": "address", "sig": "bytes4", "value": "uint256", "gas": ""},
    "tx": {"gasprice": "uint256", "origin": "address"},
    "address": {
        **dict.fromkeys(("transfer", "send", "call", "callcode", "delegatecall", "staticcall"), ""),
        "balance": "uint256",
        "code": "bytes",
        "codehash": "bytes32",
    },
    "array": _OF_ARRAYS,
    "bytes": {**_OF_ARRAYS, "concat": "bytes()"},
    "string": {"concat": "string()"},
    "function": {"selector": "bytes4", "address": "address", "value": "", "gas": ""},
    "type": {
        "name": "string",
        "creationCode": "bytes",
        "runtimeCode": "bytes",
        "interfaceId": "bytes4",
        "min": "",
        "max": "",
    },
    NUMBER: {"length": "uint8"},
}
MEMBER_NAMES: Final = {"wrap", "unwrap"}.union(*_MEMBERS.values())
_SHORTHANDS = {"uint": "uint256", "int": "int256", "byte": "bytes1"}
_IS_ELEMENTARY = re.compile(r"(?:u?int|bytes)\d*|u?fixed(?:\d+x\d+)?|address|bool|byte|string")


def elementary(name: str) -> str | None:
    """The usual spelling of an elementary type; None for any other name."""
    return _SHORTHANDS.get(name, name) if _IS_ELEMENTARY.fullmatch(name) else None


def is_number(kind: str) -> bool:
    return kind == NUMBER or kind[-1].isdigit()


def members_of(kind: str) -> dict[str, str]:
    is_fixed_bytes = kind.startswith("bytes") and is_number(kind)
    return _MEMBERS.get(NUMBER if is_fixed_bytes else kind, {})


def value_of(type: str) -> Values:
    if type.endswith("()"):
        return (Container("function", (value_of(type[:-2]),)),)
    return (Container(type, ()),) if type else UNKNOWN
