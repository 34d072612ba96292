// This file includes nothing of Fusile's.
unsigned defined_elsewhere(unsigned x) { return x % 10 == 0 ? x / 10 : x + 1; }
