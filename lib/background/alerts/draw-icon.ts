// Draws a mark on a tab's icon. The icon comes from the browser's own copy, so no request is made.
import type { Tabs } from 'webextension-polyfill';
import { LOOKS, type Look } from './looks';

/** Every marked icon's URL ends with this, which tells it from a site's. */
export const MARKED_ICON = '#waitlight';

/** What stands for a site with no icon. */
export const GLOBE = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" width="16" height="16" fill="none" stroke="#80868b" stroke-width="1.3"><circle cx="8" cy="8" r="6.3"/><ellipse cx="8" cy="8" rx="2.7" ry="6.3"/><path d="M1.7 8h12.6"/></svg>',
)}`;

/** Chrome stops at an icon that has exactly these sizes. For any other, it goes on to fetch the site's. */
const SIZES = [16, 32];

/** The tab's icon with a mark in its corner, as a `data:` URL. A mark that is there already is covered. */
export async function drawIcon(tab: Tabs.Tab, look: Look): Promise<string> {
  // An icon that cannot be decoded leaves the mark on its own.
  const pictures = SIZES.map(async (size) => draw(await readIcon(tab, size).catch(() => undefined), look, size));
  const file = new Uint8Array(await icoFile(await Promise.all(pictures)).arrayBuffer());
  return `data:image/x-icon;base64,${btoa(String.fromCharCode(...file))}${MARKED_ICON}`;
}

async function readIcon({ favIconUrl, url = '' }: Tabs.Tab, size: number): Promise<CanvasImageSource> {
  if (import.meta.env.FIREFOX) {
    // Firefox gives a tab's icon as a `data:` URL.
    const image = Object.assign(new Image(), { src: favIconUrl || GLOBE });
    await image.decode();
    return image;
  }
  const response = await fetch(`/_favicon/?${new URLSearchParams({ pageUrl: url, size: `${size}` })}`);
  return createImageBitmap(await response.blob());
}

function draw(icon: CanvasImageSource | undefined, look: Look, size: number): Promise<Blob> {
  const canvas = new OffscreenCanvas(size, size);
  const pen = canvas.getContext('2d')!;
  const { colour, path } = LOOKS[look];
  const disc = (radius: number): Path2D => new Path2D(`M${11 - radius} 11a${radius} ${radius} 0 1 0 0-.01z`);
  pen.scale(size / 16, size / 16);
  if (icon) pen.drawImage(icon, 0, 0, 16, 16);
  // A gap round the mark sets it off from an icon of any colour.
  pen.globalCompositeOperation = 'destination-out';
  pen.fill(disc(6));
  Object.assign(pen, { globalCompositeOperation: 'source-over', fillStyle: colour, strokeStyle: 'white' });
  Object.assign(pen, { lineWidth: 1.4, lineCap: 'round', lineJoin: 'round' });
  pen.fill(disc(5));
  pen.stroke(new Path2D(path));
  return canvas.convertToBlob();
}

/** An ICO file is a header, an entry for each picture, and the pictures as PNG. */
function icoFile(pictures: Blob[]): Blob {
  let offset = 6 + 16 * pictures.length;
  const entries = pictures.flatMap(({ size: bytes }, index) => {
    const size = SIZES[index]!;
    offset += bytes;
    return [Uint8Array.of(size, size, 0, 0, 1, 0, 32, 0), Uint32Array.of(bytes, offset - bytes)];
  });
  return new Blob([Uint16Array.of(0, 1, pictures.length), ...entries, ...pictures]);
}
