// The script of an exported HTML file.
import { render } from 'preact';
import type { Timeline } from '../../lib/model/timeline';
import { t } from '../../lib/text/i18n';
import { Viewer } from './Viewer';
import '../../assets/styles/page.css';

const { textContent, dataset } = document.getElementById('timeline')!;
document.documentElement.lang = t('language');
render(
  <Viewer timeline={JSON.parse(textContent) as Timeline} exportedAt={Number(dataset.exportedAt)} />,
  document.body.appendChild(document.createElement('div')),
);
