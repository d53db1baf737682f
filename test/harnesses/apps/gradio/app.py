"""An agent loop as Gradio's guide writes it: a titled message for the thoughts and for each tool, a plain one for the text."""

import asyncio
import json
import os

import gradio as gr
import httpx

model = httpx.AsyncClient(base_url=os.environ["MODEL_URL"], timeout=None)


async def deltas(messages):
    request = {"messages": messages, "tools": ["bash"], "stream": True}
    async with model.stream("POST", "/chat/completions", json=request) as response:
        response.raise_for_status()
        async for line in response.aiter_lines():
            if line.startswith("data: {"):
                yield json.loads(line[6:])["choices"][0]["delta"]


def pending(title):
    return gr.ChatMessage("", metadata={"title": title, "status": "pending"})


async def run_tool(call, message):
    shell = await asyncio.create_subprocess_shell(json.loads(call["arguments"])["command"], stdout=asyncio.subprocess.PIPE)
    message.content = (await shell.communicate())[0].decode()
    message.metadata["status"] = "done"


async def respond(prompt, _history):
    messages, shown = [{"role": "user", "content": prompt}], []
    while True:
        # A title is free text, so this one quotes the prompt.
        thoughts, answer, calls = pending(f"Thinking about {prompt}"), gr.ChatMessage(""), []
        async for delta in deltas(messages):
            thoughts.metadata["status"] = "pending" if "reasoning_content" in delta else "done"
            for message, field in ((thoughts, "reasoning_content"), (answer, "content")):
                if field in delta:
                    shown += [] if message.content else [message]
                    message.content += delta[field]
            for call in delta.get("tool_calls", []):
                if "id" in call:
                    calls.append(call["function"])
                else:
                    calls[-1]["arguments"] += call["function"]["arguments"]
            if shown:
                yield shown
        if not calls:
            return
        steps = [pending(f"🛠️ Used tool {call['name']}") for call in calls]
        shown += steps
        yield shown
        for finished in asyncio.as_completed([run_tool(*pair) for pair in zip(calls, steps)]):
            await finished
            yield shown
        messages.append({"role": "assistant", "content": ""})


gr.ChatInterface(respond).launch()
