// A voice agent's `tool-status` messages, `{tool, status}`, on a WebRTC data channel: plain, or in LiveKit's packets.
import * as say from '../../decoding/facts';
import type { Facts } from '../../decoding/facts';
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
  decoder(page) {
    let hangUps = 0;
    /** The tools whose latest status is a start. */
    const started: string[] = [];
    const inCall = (...facts: Facts[]): Facts => say.about({ session: `${page.session}-${hangUps}` }, facts);
    return (link) => {
      if (link.via !== 'datachannel') return undefined;
      let hasSpoken = false;
      return {
        *received(frame): Iterable<Facts> {
          const message = (frame.bytes && liveKitPayload(frame.bytes)) ?? frame;
          const { data, payload, ...plain } = message.json<ToolStatus & Record<'data' | 'payload', ToolStatus>>() ?? {};
          const { tool, status = '' } = plain.tool ? plain : (data ?? payload ?? {});
          const isOver = FAILED.test(status) || COMPLETED.test(status);
          if (typeof tool !== 'string' || !(isOver || STARTED.test(status))) return;
          hasSpoken = true;
          if (started.length === 0) yield inCall(say.PROMPT);
          if (!isOver && started.length < LIMITS.openCalls) started.push(tool);
          if (isOver && started.includes(tool)) started.splice(started.indexOf(tool), 1);
          yield inCall(
            isOver ? say.result(undefined, { tool, failed: FAILED.test(status) }) : say.running(undefined, tool),
            started.length === 0 && say.end('done'),
          );
        },
        *closed(): Iterable<Facts> {
          if (!hasSpoken) return;
          yield inCall(say.end());
          hangUps++;
          started.length = 0;
          yield inCall(say.VIEW);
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
