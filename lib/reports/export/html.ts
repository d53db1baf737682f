import { script, scriptHash, style } from 'virtual:viewer';
import { t } from '../../text/i18n';
import { jsonOf } from './json';
import type { Pieces, Source } from './source';

/** The file may run its one script, and can load and send nothing. */
const CSP = `default-src 'none'; script-src 'sha256-${scriptHash}'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'`;

/** One page with the board's timeline in it. Names are only in its data, where no `<` is left to end the element. */
export async function* htmlOf(source: Source): Pieces {
  yield `<!doctype html>
<html lang="${t('language')}">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CSP}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Waitlight</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<body>
<noscript><p class="notice">${t('export_needsScript')}</p></noscript>
<script type="application/json" id="timeline" data-exported-at="${Date.now()}">`;
  for await (const piece of jsonOf(source)) yield piece.replaceAll('<', '\\u003c');
  yield `</script>
<script>${script}</script>
`;
}
