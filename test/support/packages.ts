// The release's packages, made from the build, and installed as a store would and not as a developer does.
import { createHash, generateKeyPairSync, sign } from 'node:crypto';
import { globSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import { built, launch, type BrowserName, type Running } from './browser.ts';

const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const KEY = publicKey.export({ type: 'spki', format: 'der' });
const ID = createHash('sha256').update(KEY).digest().subarray(0, 16);

function write(file: string, contents: string | Uint8Array): string {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, contents);
  return file;
}

/** Zips the build as it is, but for its version. */
export function zipBuild(name: BrowserName, folder: string, version: string): string {
  const cwd = built(name);
  const names = globSync('**', { cwd }).filter((file) => statSync(path.join(cwd, file)).isFile());
  const files = Object.fromEntries(names.map((file) => [file, readFileSync(path.join(cwd, file))]));
  files['manifest.json'] = Buffer.from(JSON.stringify({ ...JSON.parse(`${files['manifest.json']}`), version }));
  return write(path.join(folder, `${version}.zip`), zipSync(files, { level: 0 }));
}

export function unpack(zip: string, folder: string): string {
  for (const [file, contents] of Object.entries(unzipSync(readFileSync(zip)))) write(path.join(folder, file), contents);
  return folder;
}

/** Chrome's CRX3: a zip after a signed header, which is a protocol buffer. */
function crxOf(zip: Buffer): Buffer {
  const varint = (n: number): number[] => (n < 128 ? [n] : [(n % 128) + 128, ...varint(n >> 7)]);
  const field = (number: number, ...parts: Buffer[]) => {
    const body = Buffer.concat(parts);
    return Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(body.length)]), body]);
  };
  const uint32 = (n: number) => Buffer.from(new Uint32Array([n]).buffer);
  const signed = field(1, ID);
  const message = Buffer.concat([Buffer.from('CRX3 SignedData\0'), uint32(signed.length), signed, zip]);
  const proof = field(2, field(1, KEY), field(2, sign('sha256', message, privateKey)));
  const header = Buffer.concat([proof, field(10_000, signed)]);
  return Buffer.concat([Buffer.from('Cr24'), uint32(3), uint32(header.length), header, zip]);
}

/** Starts a browser that installs, or updates to, a zip from `zipBuild`. It needs Chromium itself, or Firefox ESR. */
export function launchInstalled(name: BrowserName, profile: string, zip: string): Promise<Running> {
  const id = [...ID.toString('hex')].map((digit) => String.fromCharCode(97 + parseInt(digit, 16))).join('');
  if (name === 'firefox') write(path.join(profile, 'extensions/waitlight@waitlight.invalid.xpi'), readFileSync(zip));
  else {
    const crx = write(`${zip}.crx`, crxOf(readFileSync(zip)));
    const entry = { external_crx: crx, external_version: path.basename(zip, '.zip') };
    write(path.join(profile, `External Extensions/${id}.json`), JSON.stringify(entry));
  }
  const prefs = { 'xpinstall.signatures.required': false, 'extensions.startupScanScopes': 1 };
  return launch({ name, profile, prefs, extension: false, id });
}
