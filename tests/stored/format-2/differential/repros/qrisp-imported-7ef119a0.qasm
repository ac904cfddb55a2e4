OPENQASM 2.0;
include "qelib1.inc";
qreg q[2];
creg c[1];
h q[0];
cu1(3.141592653589793) q[0],q[1];
h q[0];
measure q[0] -> c[0];
