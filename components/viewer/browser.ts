// Stands in for the extension API in an exported page. The board's timeline needs only its messages.
import { CATALOGUES } from '../../assets/locales';
import type { Catalogue } from '../../assets/locales/catalogue';

const messages: Catalogue = Object.assign({}, ...CATALOGUES);
const locale = /^zh(-CN|-SG|-Hans|$)/i.test(navigator.language) ? 'zh_CN' : 'en';

function getMessage(key: string, values: string[]): string {
  return messages[key]![locale].replace(/\$(\d)/g, (_, place: string) => values[Number(place) - 1] ?? '');
}

export default { i18n: { getMessage } };
