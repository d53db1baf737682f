import { Board } from '../../components/board/Board';
import { showPage } from '../../components/ui/page';
import { command } from '../../lib/messaging/command';
import { t } from '../../lib/text/i18n';

showPage(<Board />, t('label_board'));
void command('dropDeadFrames');
