"""Starts Chainlit without three dependencies that not every copy of conda-forge has. None of them shapes its traffic."""

import asyncio
import sys
from types import SimpleNamespace


class LazyProxy:
    def __init__(self, get, **_):
        self._get = get

    def __getattr__(self, name):
        return getattr(self._get(), name)


def types(names):
    return SimpleNamespace(**dict.fromkeys(names.split(), object))


sys.modules["lazify"] = SimpleNamespace(LazyProxy=LazyProxy)
sys.modules["syncer"] = SimpleNamespace(asyncio=asyncio, sync=asyncio.run)
sys.modules["literalai"] = types("BaseGeneration ChatGeneration CompletionGeneration GenerationMessage")
sys.modules["literalai.observability.step"] = types("StepType TrueStepType MessageStepType")

from chainlit.cli import cli

cli()
