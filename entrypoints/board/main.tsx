import { Board } from '../../components/board/Board';
import { showPage } from '../../components/shared/page';
import { command } from '../../lib/bridge/command';
import { t } from '../../lib/i18n';

showPage(<Board />, t('board_title'));
void command('dropDeadFrames');
