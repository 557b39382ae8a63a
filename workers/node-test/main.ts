import { serve } from '../runtime/serve';
import { load } from './host';
import { prepare } from './zygote';

serve({ load, prepare });
