import { defineExtensionMessaging } from '@webext-core/messaging';
import type { Changes, SiteSettings, ToolSettings } from '../storage/settings';

/** What the extension's own pages may ask of the background. A web page's frame may not. */
export interface Commands {
  deleteSession(key: string): void;
  deleteSite(origin: string): void;
  deleteEverything(): void;
  renameSession(session: { key: string; name: string }): void;
  /** Answers once the import that is under way has ended. */
  undoAbandonedImport(): void;
  /** With no `changes`, the site's settings are removed. */
  changeSite(site: { origin: string; changes?: Changes<SiteSettings> }): void;
  /** With no `changes`, the tool's settings are removed. */
  changeTool(tool: { name: string; changes?: Changes<ToolSettings> }): void;
  markSeen(key: string): void;
  /** Takes the user to a live session. */
  visit(key: string): void;
  /** Shows a sample notification, with the sound if that is on. */
  sendTest(): void;
  dropDeadFrames(): void;
}

export const { sendMessage: command, onMessage: onCommand } = defineExtensionMessaging<Commands>();
