import { alerts } from './alerts';
import { board } from './board';
import { common } from './common';
import { exported } from './exports';
import { options } from './options';
import { overlay } from './overlay';
import { popup } from './popup';
import { welcome } from './welcome';

export const CATALOGUES = [common, overlay, popup, board, options, welcome, alerts, exported] as const;

type KeysOf<Each> = Each extends object ? keyof Each : never;
export type MessageKey = KeysOf<(typeof CATALOGUES)[number]>;
