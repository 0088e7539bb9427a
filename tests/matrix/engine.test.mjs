import { describeContract } from '../engines/contract.mjs';

describeContract("the matrix row's engine");
