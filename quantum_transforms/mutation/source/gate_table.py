"""The one table of gate calls: how each framework spells a gate, and what it is mistaken for."""

from enum import Enum
from typing import NamedTuple


class Style(Enum):
    """A way to write gates. Its value is its column in the table, and its package."""

    METHOD = (0, "qiskit")
    """`circuit.rx(angle, qubit)`"""
    CLASS = (1, "qiskit")
    """`RXGate(angle)`"""
    CIRQ = (2, "cirq")
    """`cirq.rx(angle)(qubit)`"""
    QRISP = (3, "qrisp")
    """`rx(angle, qubit)`, which is also how the methods of Qrisp's circuit are spelled."""
    PENNYLANE = (4, "pennylane")
    """`qml.RX(angle, wires=qubit)`"""

    @property
    def package(self) -> str:
        return self.value[1]


class GateRow(NamedTuple):
    name: str
    num_angles: int
    num_operands: int
    """A list of controls is one operand."""
    confused_with: tuple[str, ...]
    without_control: str | None
    spellings: tuple[tuple[str, ...], ...]

    def spelled(self, style: Style) -> str | None:
        return next(iter(self.spellings[style.value[0]]), None)


# The gate, its angles, its operands, what it is confused with, itself with one control fewer, and
# then a column for each style. Of several spellings, mutants use the first.
_TABLE = """
h     0 1 x,sx,z    -    h           HGate      H               h     Hadamard,H
x     0 1 y,z       -    x           XGate      X               x     PauliX,X
y     0 1 x,z       -    y           YGate      Y               y     PauliY,Y
z     0 1 x,s       -    z           ZGate      Z               z     PauliZ,Z
s     0 1 sdg,t,z   -    s           SGate      S               s     S
sdg   0 1 s,tdg     -    sdg         SdgGate    -               s_dg  -
t     0 1 tdg,s,z   -    t           TGate      T               t     T
tdg   0 1 t,sdg     -    tdg         TdgGate    -               t_dg  -
sx    0 1 sxdg,x,h  -    sx          SXGate     -               sx    SX
sxdg  0 1 sx,x      -    sxdg        SXdgGate   -               sx_dg -
rx    1 1 ry,rz     -    rx          RXGate     rx,Rx           rx    RX
ry    1 1 rx,rz     -    ry          RYGate     ry,Ry           ry    RY
rz    1 1 rx,p,ry   -    rz          RZGate     rz,Rz           rz    RZ
p     1 1 rz,rx     -    p,u1        PhaseGate,U1Gate -         p     PhaseShift,U1
r     2 1 -         -    r           RGate      -               -     -
u2    2 1 -         -    u2          U2Gate     -               -     U2
u     3 1 -         -    u,u3        UGate,U3Gate -             u3    U3
rot   3 1 u         -    -           -          -               -     Rot
xpow  1 1 ypow,zpow -    -           -          XPowGate        -     -
ypow  1 1 xpow,zpow -    -           -          YPowGate        -     -
zpow  1 1 xpow,ypow -    -           -          ZPowGate        -     -
cx    0 2 cz,swap   x    cx,cnot     CXGate     CNOT,CX         cx    CNOT
cy    0 2 cx,cz     y    cy          CYGate     -               cy    CY
cz    0 2 cx,cy     z    cz          CZGate     CZ              cz    CZ
ch    0 2 cx,cz     h    ch          CHGate     -               -     CH
cs    0 2 csdg,cz   s    cs          CSGate     -               -     -
csdg  0 2 cs,cz     sdg  csdg        CSdgGate   -               -     -
csx   0 2 cx,cs     sx   csx         CSXGate    -               -     -
swap  0 2 cx,iswap  -    swap        SwapGate   SWAP            swap  SWAP
iswap 0 2 swap,cz   -    iswap       iSwapGate  ISWAP           -     ISWAP
ecr   0 2 cx,cz     -    ecr         ECRGate    -               -     ECR
dcx   0 2 cx,swap   -    dcx         DCXGate    -               -     -
xx    0 2 yy,zz     -    -           -          XX              -     -
yy    0 2 xx,zz     -    -           -          YY              -     -
zz    0 2 xx,cz     -    -           -          ZZ              -     -
crx   1 2 cry,crz   rx   crx         CRXGate    -               -     CRX
cry   1 2 crx,crz   ry   cry         CRYGate    -               -     CRY
crz   1 2 cp,crx    rz   crz         CRZGate    -               crz   CRZ
cp    1 2 crz,rzz   p    cp,cu1      CPhaseGate,CU1Gate cphase  cp    ControlledPhaseShift,CPhase
czpow 1 2 cxpow     -    -           -          CZPowGate       -     -
cxpow 1 2 czpow     -    -           -          CXPowGate,CNotPowGate - -
zzpow 1 2 czpow     -    -           -          ZZPowGate       -     -
cu    4 2 -         -    cu          CUGate     -               -     -
rxx   1 2 ryy,rzz   -    rxx         RXXGate    -               rxx   IsingXX
ryy   1 2 rxx,rzz   -    ryy         RYYGate    -               ryy   IsingYY
rzz   1 2 rxx,cp    -    rzz         RZZGate    -               rzz   IsingZZ
rzx   1 2 rzz,rxx   -    rzx         RZXGate    -               -     -
rxy   1 2 rxx,ryy   -    -           -          -               -     IsingXY
crot  3 2 -         rot  -           -          -               -     CRot
ms    1 2 -         -    -           -          ms              -     -
fsim  2 2 -         -    -           -          FSimGate        -     -
phx   2 1 -         -    -           -          PhasedXPowGate  -     -
givens 1 2 cry      -    -           -          givens          -     SingleExcitation
double 1 4 -        -    -           -          -               -     DoubleExcitation
multirz 1 2 -       -    -           -          -               -     MultiRZ,PauliRot
ccx   0 3 ccz,cswap cx   ccx,toffoli CCXGate    TOFFOLI,CCX,CCNOT -   Toffoli
ccz   0 3 ccx       cz   ccz         CCZGate    CCZ             -     CCZ
rccx  0 3 ccx,ccz   cx   rccx        RCCXGate   -               -     -
cswap 0 3 ccx       swap cswap,fredkin CSwapGate CSWAP,FREDKIN  -     CSWAP
mcx   0 2 -         -    mcx,mct     -          -               mcx   MultiControlledX
mcz   0 1 -         -    -           -          -               mcz   -
mcphase 1 1 -       -    -           -          -               mcp   -
gphase 1 1 p        -    -           -          -               gphase -
mcp   1 2 mcrz      -    mcp         -          -               -     -
mcrx  1 2 mcry,mcrz -    mcrx        -          -               -     -
mcry  1 2 mcrx,mcrz -    mcry        -          -               -     -
mcrz  1 2 mcp,mcrx  -    mcrz        -          -               -     -
reset 0 1 -         -    reset       Reset      reset           reset -
measure 0 1 -       -    measure     Measure    measure,M,measure_each measure measure
measure_all 0 0 -   -    measure_all,measure_active - -         -     -
"""

SYMMETRIC = frozenset(
    "cz cs csdg swap iswap xx yy zz cp czpow zzpow rxx ryy rzz rxy ms fsim multirz ccz "
    "measure".split()
)
"""Gates whose operands may come in any order."""
SELF_INVERSE = frozenset("h x y z cx cy cz ch swap ecr xx yy zz ccx ccz cswap mcx mcz".split())
PHASE_GATES = frozenset(("p", "cp", "mcp"))
"""For these, half a turn is the same in both directions."""
MEASUREMENTS = frozenset(("measure", "measure_all"))
ADDED_GATES = ("x", "z", "h")
"""A bit flip, a phase flip, and a change of basis. After itself, each would only be a removal."""


def _names(cell: str) -> tuple[str, ...]:
    return () if cell == "-" else tuple(cell.split(","))


def _row(line: str) -> GateRow:
    name, angles, operands, confused, base, *spellings = line.split()
    return GateRow(
        name,
        int(angles),
        int(operands),
        _names(confused),
        next(iter(_names(base)), None),
        tuple(map(_names, spellings)),
    )


GATE_ROWS = {row.name: row for row in map(_row, _TABLE.strip().splitlines())}
ROW_OF_SPELLING = {
    (style, spelling): row
    for row in GATE_ROWS.values()
    for style in Style
    for spelling in row.spellings[style.value[0]]
}
