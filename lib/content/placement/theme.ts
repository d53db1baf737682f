import { ancestorsOf } from '../dom';

/** How the page draws an element. */
export interface Theme {
  scheme: 'light' | 'dark';
  /** The opaque colour behind its text. */
  surface: string;
  font: string;
  fontSize: number;
  radius: string;
}

const PLAIN = { light: '#ffffff', dark: '#1c1c1e' };
let pixel: OffscreenCanvasRenderingContext2D | undefined;

/** Paints colours over each other. A canvas reads every notation that a page may use. */
function blend(colours: string[]): number[] {
  pixel ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })!;
  for (const colour of colours) {
    pixel.fillStyle = colour;
    pixel.fillRect(0, 0, 1, 1);
  }
  // Firefox lets a content script index this array, but not slice or iterate it.
  const { data } = pixel.getImageData(0, 0, 1, 1);
  return [data[0]!, data[1]!, data[2]!];
}

const lightness = ([red = 0, green = 0, blue = 0]: number[]): number => 0.3 * red + 0.59 * green + 0.11 * blue;

export function themeOf(element: Element): Theme {
  const styles = ancestorsOf(element).map((each) => getComputedStyle(each));
  const { color, fontFamily, fontSize, borderRadius } = styles[0]!;
  const schemes = styles.at(-1)!.colorScheme.replace('normal', metaScheme);
  const isDarkCanvas =
    schemes.includes('dark') && (!schemes.includes('light') || matchMedia('(prefers-color-scheme: dark)').matches);
  const layers = [PLAIN[isDarkCanvas ? 'dark' : 'light'], ...styles.map((style) => style.backgroundColor).reverse()];
  const [surface, text] = [blend(layers), blend([color])];
  const scheme = lightness(surface) < 128 ? 'dark' : 'light';
  const theme = { font: fontFamily, fontSize: parseFloat(fontSize), radius: borderRadius };

  // Text that could not be read on that colour must be on a picture or a gradient, so the text tells the scheme.
  const isOnPicture = Math.abs(lightness(text) - lightness(surface)) < 30;
  const opposite = scheme === 'dark' ? 'light' : 'dark';
  if (isOnPicture) return { ...theme, scheme: opposite, surface: PLAIN[opposite] };
  return { ...theme, scheme, surface: `rgb(${surface.join(' ')})` };
}

function metaScheme(): string {
  return document.head?.querySelector('meta[name=color-scheme]')?.getAttribute('content') ?? '';
}
