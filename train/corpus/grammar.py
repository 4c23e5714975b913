"""Generates phrases (house numbers, units, boxes, street names, notes) from the patterns in `phrases/`.

Each table there is a symbol. Its keys are scopes, separated by spaces: `fr_CA`, a country, a language or `any`, and
the narrowest one that fits is used. In a pattern:

    a|b|3*c    alternatives, the last three times as likely
    [a|b|]     the same inside a pattern
    {symbol}   another symbol, or one that the caller supplies
    {1-99}     a number in that range
    {000}      that many random digits
"""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

_TOKEN = re.compile(r"\{[^}]+\}|[\[\]|]|\d+\*|(?:(?!\d+\*)[^\[\]|{])+")


class Scope(NamedTuple):
    language: str
    country: str


class _Symbol(NamedTuple):
    name: str


class _Digits(NamedTuple):
    values: range
    width: int


_Choice = list[list["str | _Symbol | _Digits | _Choice"]]


class Grammar:
    def __init__(self, random: Random, supply: Callable[[str, Scope], str]) -> None:
        self._random = random
        self._supply = supply

    def phrase(self, symbol: str, scope: Scope) -> str:
        pattern = _pattern(symbol, scope)
        return self._supply(symbol, scope) if pattern is None else self._expand(pattern, scope)

    def _expand(self, choice: _Choice, scope: Scope) -> str:
        text = ""
        for item in choice[int(self._random.random() * len(choice))]:
            if isinstance(item, str):
                text += item
            elif isinstance(item, _Symbol):
                text += self.phrase(item.name, scope)
            elif isinstance(item, _Digits):
                text += str(self._random.choice(item.values)).zfill(item.width)
            else:
                text += self._expand(item, scope)
        return text


@cache
def rules() -> dict[str, dict[str, _Choice]]:
    """Every symbol's parsed pattern by scope."""
    parsed: dict[str, dict[str, _Choice]] = {}
    for path in sorted((Path(__file__).parent / "phrases").glob("*.toml")):
        for symbol, patterns in tomllib.loads(path.read_text(encoding="utf-8")).items():
            parsed[symbol] = {
                scope: _parse(_TOKEN.findall(pattern)[::-1])
                for scopes, pattern in patterns.items()
                for scope in scopes.split()
            }
    return parsed


@cache
def _pattern(symbol: str, scope: Scope) -> _Choice | None:
    if symbol not in rules():
        return None
    keys = (f"{scope.language}_{scope.country}", scope.country, scope.language, "any")
    return next(rules()[symbol][key] for key in keys if key in rules()[symbol])


def _parse(tokens: list[str]) -> _Choice:
    """Consumes tokens, given in reverse, up to the bracket that closes this choice."""
    choice: _Choice = [[]]
    while tokens and (token := tokens.pop()) != "]":
        if token == "|":
            choice.append([])
        elif token == "[":
            choice[-1].append(_parse(tokens))
        elif token.endswith("*"):
            choice += [choice[-1]] * (int(token[:-1]) - 1)
        elif bounds := re.fullmatch(r"\{(\d+)-(\d+)\}", token):
            choice[-1].append(_Digits(range(int(bounds[1]), int(bounds[2]) + 1), len(bounds[1])))
        elif re.fullmatch(r"\{0+\}", token):
            choice[-1].append(_Digits(range(10 ** (len(token) - 2)), len(token) - 2))
        else:
            choice[-1].append(_Symbol(token[1:-1]) if token.startswith("{") else token)
    return choice
