import { testRealSize, testTensorFlow } from '../../../tools/training-parity.js';
import { study } from './parity-study.js';

testRealSize(study);
testTensorFlow(study);
