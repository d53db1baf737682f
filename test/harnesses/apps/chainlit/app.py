"""An agent loop as Chainlit apps write it: a step for the thoughts, a message for the text, a step for each tool."""

import asyncio
import contextlib
import json
import os
from datetime import datetime

import chainlit as cl
import httpx
from chainlit.utils import utc_now

model = httpx.AsyncClient(base_url=os.environ["MODEL_URL"], timeout=None)


async def deltas(messages):
    request = {"messages": messages, "tools": ["bash", "deploy", "ask_user"], "stream": True}
    async with model.stream("POST", "/chat/completions", json=request) as response:
        response.raise_for_status()
        async for line in response.aiter_lines():
            if line.startswith("data: {"):
                yield json.loads(line[6:])["choices"][0]["delta"]


async def ask_model(messages):
    """Shows one answer as it streams, and returns its calls."""
    answer, thoughts, calls = cl.Message(""), None, []
    async with contextlib.AsyncExitStack() as thinking:
        async for delta in deltas(messages):
            if "reasoning_content" in delta:
                thoughts = thoughts or await thinking.enter_async_context(cl.Step("Thinking"))
                await thoughts.stream_token(delta["reasoning_content"])
                continue
            await thinking.aclose()
            if "content" in delta:
                await answer.stream_token(delta["content"])
            elif answer.streaming:
                await answer.send()
            for call in delta.get("tool_calls", []):
                if "id" in call:
                    calls.append(call["function"])
                else:
                    calls[-1]["arguments"] += call["function"]["arguments"]
    return calls


async def choose(question, **labels):
    actions = [cl.Action(name, {}, label) for name, label in labels.items()]
    return (await cl.AskActionMessage(question, actions).send())["name"]


async def run_command(command):
    shell = await asyncio.create_subprocess_shell(command, stdout=asyncio.subprocess.PIPE)
    output = (await shell.communicate())[0].decode()
    if shell.returncode:
        raise RuntimeError(output)
    return output


async def run_tool(name, arguments):
    given, step, approved = json.loads(arguments), cl.Step(name, type="tool"), None
    try:
        async with step:
            step.input = given
            if name == "ask_user":
                step.output = await choose(given["question"], left=given["options"][0], right=given["options"][1])
                return
            if name == "deploy":
                if await choose(given["command"], approve="Approve", cancel="Cancel") == "cancel":
                    return
                approved = utc_now()
            step.output = await run_command(given["command"])
    finally:
        start, end = (round(datetime.fromisoformat(time).timestamp() * 1000) for time in (approved or step.start, step.end))
        with open("executions.log", "a") as log:
            print(start, end, arguments, file=log)


@cl.on_message
async def on_message(message):
    messages = [{"role": "user", "content": message.content}]
    while calls := await ask_model(messages):
        await asyncio.gather(*(run_tool(**call) for call in calls), return_exceptions=True)
        messages.append({"role": "assistant", "content": ""})
