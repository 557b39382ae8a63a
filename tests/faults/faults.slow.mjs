import { FAULTS, play } from './harness.mjs';

play(FAULTS.map(({ name }) => name));
