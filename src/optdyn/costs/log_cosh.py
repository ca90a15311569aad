"""The HT poster's cost (13)."""

from optdyn.engine.checks import Floats
from optdyn.engine.cost import Cost
from optdyn.engine.maths import log, softplus, tanh
from optdyn.engine.now import Now
from optdyn.engine.rule import Parameter, Positive


class LogCosh(Cost):
    """log(a e^(−b(x − c)) + a e^(b(x − c))), summed over the coordinates. L_t = b².

    >>> float(LogCosh(b=14).value_at(60))
    840.0
    """

    a: Positive = 1
    b: Parameter = 7
    c: Parameter = 0

    def value(self, x: Floats, now: Now) -> float:
        total = 0.0
        for i in range(len(x)):
            u = abs(self.b * (x[i] - self.c))
            total += log(self.a) + u + softplus(-2 * u)
        return total

    def gradient(self, x: Floats, now: Now, out: Floats) -> None:
        for i in range(len(x)):
            out[i] = self.b * tanh(self.b * (x[i] - self.c))

    def smoothness(self, now: Now) -> float:
        return self.b * self.b
