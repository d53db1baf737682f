// A voice agent's `tool-status` messages, `{tool, status}`, on a WebRTC data channel: plain, or in LiveKit's packets.
import { Frame } from '../../framing/frame';
import { Protobuf } from '../../framing/protobuf';
import { LIMITS } from '../../../model/limits';
import type { Protocol } from '../protocol';
import { FAILED } from './fields';

interface ToolStatus {
  tool: string;
  status: string;
}

const STARTED = /^(started|running|in_progress)$/;
const COMPLETED = /^(completed|done)$/;

/** The call is the session. Only tools are on the wire, so a run lasts for as long as any of them runs. */
export const voice: Protocol = {
  id: 'voice',
  name: 'Voice agent',
  patterns: { text: /"(tool|tool_name|toolName)":/ },
  watch(pageSession) {
    let hangUps = 0;
    let count = 0;
    let running: { call: string; tool: string }[] = [];
    return (link) => {
      if (link.via !== 'datachannel') return undefined;
      let hasSpoken = false;
      return {
        received(frame) {
          const message = (frame.bytes && liveKitPayload(frame.bytes)) ?? frame;
          const { data, payload, ...plain } = message.json<ToolStatus & Record<'data' | 'payload', ToolStatus>>() ?? {};
          const { tool, status = '' } = plain.tool ? plain : (data ?? payload ?? {});
          const isOver = FAILED.test(status) || COMPLETED.test(status);
          if (typeof tool !== 'string' || !(isOver || STARTED.test(status))) return;
          hasSpoken = true;
          const run = link.run(`${pageSession}-${hangUps}`);
          if (running.length === 0) run.prompt();
          // With no call ids, an end belongs to the oldest call of that name.
          const own = (isOver && running.find((other) => other.tool === tool)) || { call: `${count++}`, tool };
          running = isOver ? running.filter((other) => other !== own) : [...running, own].slice(-LIMITS.openCalls);
          if (isOver) run.result(own.call, { tool, failed: FAILED.test(status) });
          else run.running(own.call, tool);
          if (running.length === 0) run.end('done');
        },
        closed() {
          if (!hasSpoken) return;
          link.run(`${pageSession}-${hangUps++}`).end(undefined);
          running = [];
          link.run(`${pageSession}-${hangUps}`).view();
        },
      };
    };
  },
};

/** In a `DataPacket`: the payload of a user packet, or the content of a text stream's chunk. */
function liveKitPayload(packet: Uint8Array): Frame | undefined {
  const fields = new Protobuf(packet);
  const payload = fields.message(2)?.bytes(2) ?? fields.message(14)?.bytes(3);
  return payload && new Frame(payload);
}
