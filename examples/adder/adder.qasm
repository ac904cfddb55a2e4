// Cuccaro's ripple-carry adder: b becomes a + b + carry. Each number has its lowest bit first.
OPENQASM 2.0;
include "qelib1.inc";
gate majority c, b, a { cx a, b; cx a, c; ccx c, b, a; }
gate unmajority c, b, a { ccx c, b, a; cx a, c; cx c, b; }
qreg carry[1];
qreg a[3];
qreg b[3];
qreg overflow[1];
creg sum[4];
majority carry[0], b[0], a[0];
majority a[0], b[1], a[1];
majority a[1], b[2], a[2];
cx a[2], overflow[0];
unmajority a[1], b[2], a[2];
unmajority a[0], b[1], a[1];
unmajority carry[0], b[0], a[0];
measure b[0] -> sum[0];
measure b[1] -> sum[1];
measure b[2] -> sum[2];
measure overflow[0] -> sum[3];
