// All that a page knows of the protocols before it loads their decoders. A scent only has to be caught no later than
// the first thing worth showing. A false one costs the loading of two scripts, and shows nothing.
// A POST that is answered by a stream is a scent by itself.
import { STEPS } from './home-made/step-names';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

/** In the path of a request or a socket. */
export const PATH_SCENT = anyOf(
  /\/api\/(events\.|remote\.mux|(session|subagent)[./](prompt|history|list))/, // DeepSeek Harness
  /\/session\/(ses_|status)|\/(permission|question)$/, // opencode
  /\/session\/[^/]+\/(prompt|events|load|context)$/, // Qwen Code
  /\/agents\/[^/]+\/./, // Mastra, LibreChat
  /\/apps\/[^/]+\/users\/|\/run_sse$/, // ADK
  /\/sockets\/events\/|\/events\/search$/, // OpenHands
  /\.bard\.api\./, // claude.ai
  /\/backend-(api|anon)\/(f\/)?conversation/, // chatgpt.com
  /\/api\/v0\/chat\//, // chat.deepseek.com
  /\/runs\/(stream|wait|[^/]+\/stream)$|\/threads\/[^/]+\/(commands|stream\/events)$/, // LangGraph
  /copilotkit/,
  /\/(completions?|responses|api\/chat|api\/generate)\/?$|enerateContent$/, // model APIs
  /\/current\/?$/, // a status board
);

/** In a request's body, a message, or a response that may be an agent's. */
export const TEXT_SCENT = anyOf(
  /"(messages|contents|threadId)":/, // most chat requests
  /"server\.connected"/, // opencode
  /"connect\.challenge"/, // OpenClaw
  /"clientType"/, // Chainlit
  /"user-join"/, // Open WebUI
  /"method": ?"session\//, // ACP
  /\{"type":"(start|start-step|resume)"/, // the AI SDK, resumed
  /"type": ?"RUN_STARTED"/, // AG-UI
  /"(tool|tool_name|toolName|trace)":|propos/, // home-made agents
);

/** An EventSource gives only the events that are asked for by name. */
export const EVENT_NAMES = ['message', ...['step', ...STEPS.keys()].flatMap((name) => [name, `tool_${name}`])];
