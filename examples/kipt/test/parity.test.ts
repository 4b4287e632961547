import { testCompiled } from '../../../tools/training-parity.js';
import { study } from './parity-study.js';

testCompiled(study);
