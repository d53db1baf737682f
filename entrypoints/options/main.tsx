import { showPage } from '../../components/ui/page';
import { Options } from '../../components/options/Options';
import { t } from '../../lib/text/i18n';

showPage(<Options />, t('label_options'));
