export function quantile(samples: number[], share: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const place = share * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(place)]!, sorted[Math.ceil(place)]!];
  return below + (above - below) * (place % 1);
}

export const median = (samples: number[]) => quantile(samples, 0.5);

/** Round by round, so that a slow spell of the machine falls on both sides. */
export const ratios = (over: number[], under: number[]) => over.map((sample, round) => sample / under[round]!);

/** Samples each side in turn, in an order that reverses every round, after `warmUps` rounds that are not kept. */
export async function interleave<Side extends string, Sample>(
  { rounds, warmUps = 1 }: { rounds: number; warmUps?: number },
  sides: Record<Side, () => Promise<Sample>>,
): Promise<Record<Side, Sample[]>> {
  const order = Object.keys(sides) as Side[];
  const samples = Object.fromEntries(order.map((side) => [side, [] as Sample[]])) as Record<Side, Sample[]>;
  for (let round = -warmUps; round < rounds; round++, order.reverse()) {
    for (const side of order) {
      const sample = await sides[side]();
      if (round >= 0) samples[side].push(sample);
    }
  }
  return samples;
}

/** Samples all sides at the same time, so that they meet the same machine, after one round that is not kept. */
export async function together<Sample>(
  { rounds }: { rounds: number },
  sides: Record<string, () => Promise<Sample>>,
): Promise<Record<string, Sample[]>> {
  const all: Sample[][] = [];
  while (all.length <= rounds) all.push(await Promise.all(Object.values(sides).map((sample) => sample())));
  return Object.fromEntries(
    Object.keys(sides).map((side, index) => [side, all.slice(1).map((round) => round[index]!)]),
  );
}
