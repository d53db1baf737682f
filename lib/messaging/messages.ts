import { defineExtensionMessaging } from '@webext-core/messaging';
import type { Report } from '../model/presence';
import type { Stamped } from '../model/signal';
import type { Unfinished } from '../model/state';

/** New signals, and the frame as it now stands. With no `report`, the page is going away. */
export interface Update {
  source: string;
  signals: Stamped[];
  report?: Report;
}

export interface Receipt {
  /** False if history failed, and the signals should be sent again. */
  isSaved: boolean;
  /** History lacks the beginning of a run, and should be told what is open in it. */
  needsState?: boolean;
  /** The report had more open runs than there is room for. */
  isCut?: boolean;
}

/** What a frame may ask of the background, and the answers. Its origin is never a field: the sender has it. */
export interface TabRequests {
  /** The runs that this tab left open before it was reloaded. */
  resume(): Unfinished[];
  update(update: Update): Receipt;
  /** Bring another of this frame's sessions on screen. */
  openSession(session: { id: string; protocol: string }): void;
  /** Remember for this site where the user moved the pill, or which model button they picked. */
  savePill(place: { x: number; y: number }): void;
  saveButton(description: string): void;
}

export const { sendMessage: ask, onMessage: onAsk } = defineExtensionMessaging<TabRequests>();
