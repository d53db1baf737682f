import { showPage } from '../../components/shared/page';
import { Welcome } from '../../components/welcome/Welcome';

showPage(<Welcome />);
