import { Board } from '../../components/board/Board';
import { showPage } from '../../components/shared/page';
import { command } from '../../lib/messaging/command';
import { t } from '../../lib/text/i18n';

showPage(<Board />, t('board_title'));
void command('dropDeadFrames');
