import { chime } from '../../lib/background/alerts/chime';

void chime().finally(close);
