import { showPage } from '../../components/shared/page';
import { Welcome } from '../../components/welcome/welcome';

showPage(<Welcome />);
