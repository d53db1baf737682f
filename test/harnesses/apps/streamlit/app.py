"""An agent loop as Streamlit apps write it: a status for the thoughts and for each tool, and a stream for the text."""

import itertools
import json
import os
import subprocess

import httpx
import streamlit as st


def deltas(messages):
    request = {"messages": messages, "tools": ["bash"], "stream": True}
    with httpx.stream("POST", f"{os.environ['MODEL_URL']}/chat/completions", json=request, timeout=None) as response:
        response.raise_for_status()
        for line in response.iter_lines():
            if line.startswith("data: {"):
                yield json.loads(line[6:])["choices"][0]["delta"]


def field_of(delta):
    return next((field for field in ("reasoning_content", "content", "tool_calls") if field in delta), None)


def ask_model(messages):
    """Shows one reply as it streams, and returns its text and its calls."""
    text, calls = "", []
    for field, group in itertools.groupby(deltas(messages), field_of):
        pieces = (delta.get(field) for delta in group)
        if field == "reasoning_content":
            with st.status("Thinking…"):
                st.write_stream(pieces)
        elif field == "content":
            text = st.write_stream(pieces)
        elif field == "tool_calls":
            for call in itertools.chain.from_iterable(pieces):
                if "id" in call:
                    calls.append(call["function"])
                else:
                    calls[-1]["arguments"] += call["function"]["arguments"]
    return text, calls


def run_tool(call):
    with st.status(f"Calling `{call['name']}`") as status:
        shell = subprocess.run(json.loads(call["arguments"])["command"], shell=True, capture_output=True, text=True)
        st.code(shell.stdout)
        status.update(state="error" if shell.returncode else "complete")


history = st.session_state.setdefault("history", [])
st.sidebar.selectbox("Model", ["scripted"])
for role, content in history:
    st.chat_message(role).markdown(content)

if prompt := st.chat_input():
    history.append(("user", prompt))
    st.chat_message("user").markdown(prompt)
    with st.chat_message("assistant"):
        messages = [{"role": "user", "content": prompt}]
        while True:
            text, calls = ask_model(messages)
            if not calls:
                break
            for call in calls:
                run_tool(call)
            messages.append({"role": "assistant", "content": text})
    history.append(("assistant", text))
