import { showPage } from '../../components/ui/page';
import { Welcome } from '../../components/welcome/Welcome';

showPage(<Welcome />);
