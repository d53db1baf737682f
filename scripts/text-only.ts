import type { Plugin } from 'vite';

/** Waitlight never sets HTML from a string. This leaves Preact's one way to do so out of the packages. */
export function textOnly(): Plugin {
  return {
    name: 'text-only',
    transform: {
      filter: { id: /node_modules\/preact\// },
      handler: (code) => code.replaceAll(/\.innerHTML=(?!=)/g, '.textContent='),
    },
  };
}
