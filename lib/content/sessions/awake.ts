// Chrome freezes hidden tabs, but not one that has a live media track. This one is of a canvas that is in no document,
// and gives no frames. A Web Lock would do too, but the page could list it.
let track: MediaStreamTrack | undefined;

export function stayAwake(isWanted: boolean): void {
  // Firefox freezes no tab.
  if (import.meta.env.FIREFOX || isWanted === (track !== undefined)) return;
  track?.stop();
  // In an XML document this is no canvas.
  track = isWanted ? document.createElement('canvas').captureStream?.(0).getTracks()[0] : undefined;
}
