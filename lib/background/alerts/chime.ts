// The sound of "Needs you": two soft notes that rise, like a question. It needs a document, which a service worker lacks.
const NOTES = [
  { hertz: 659, at: 0.05 },
  { hertz: 880, at: 0.2 },
];
const VOLUME = 0.3;
const RING_SECONDS = 0.6;
/** Leaves time for a sleeping speaker to wake. With no speaker the notes never end, so this does not wait for them. */
const OPEN_MS = 2000;

export async function chime(): Promise<void> {
  const audio = new AudioContext();
  for (const { hertz, at } of NOTES) {
    const [tone, volume] = [new OscillatorNode(audio, { frequency: hertz }), new GainNode(audio, { gain: 0 })];
    const start = audio.currentTime + at;
    volume.gain
      .setValueAtTime(0, start)
      .linearRampToValueAtTime(VOLUME, start + 0.01)
      .exponentialRampToValueAtTime(0.001, start + RING_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + RING_SECONDS);
  }
  await new Promise((resolve) => setTimeout(resolve, OPEN_MS));
  void audio.close();
}
