/** The shared page's code, as text. `scripts/viewer.ts` builds it. */
declare module 'virtual:viewer' {
  export const script: string;
  export const scriptHash: string;
  export const style: string;
}
