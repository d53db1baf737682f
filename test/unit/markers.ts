// A marker, in the forms that must not be stored.
import { MARKER } from '../harnesses/rig/scripts.ts';

/** A path, an address or a secret: no name may hold one. */
export const NOT_NAMES = [
  `:/home/${MARKER}/taxes.txt`,
  ` ${MARKER}@example.com`,
  ` https://example.com/${MARKER}`,
  `?token=${MARKER}`,
  ` ${MARKER} +15555550123`,
  ` sk-${MARKER}-abcdefghijklmnopqrstuvwx`,
];

/** An id may not hold a person's words either. */
export const NOT_IDS = [...NOT_NAMES, ` ${MARKER}`, `-how-to-treat-${MARKER}`, `:direct:${MARKER}`, `关于${MARKER}`];
