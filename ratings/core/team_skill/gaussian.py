"""What a result says about a Gaussian lead: TrueSkill's v and w, in forms that survive any gap.

`lead` and `margin` are in standard deviations of the lead. A side wins if it performs more than `margin`
better, and draws if it is within it. Each result gives the shift of the lead's mean, and the share of its
variance that is removed.
"""

from math import erf, erfc, exp, log, pi, sqrt, tanh

from ratings.core.numbers import clamp

_ROOT_2, _ROOT_2_PI = sqrt(2), sqrt(2 * pi)
_FAR_TAIL = 25.0
_THIN_MARGIN = 1e-5


def draw_margin(draw_chance: float) -> float:
    """A standard Gaussian falls within it with this chance. Halley's method finds it in a few steps."""
    margin = draw_chance * _ROOT_2_PI / 2
    for _ in range(10):
        miss = (erf(margin / _ROOT_2) - draw_chance) * _ROOT_2_PI / 2 * exp(margin * margin / 2)
        margin -= miss / (1 + margin * miss / 2)
        if abs(miss) < 1e-6:  # The next step would be about its cube.
            break
    return margin


def win_chance(lead: float, margin: float) -> float:
    """The chance of a win, given that there is no draw."""
    log_odds = _log_cdf(lead - margin) - _log_cdf(-lead - margin)
    return (1 + tanh(log_odds / 2)) / 2


def after_win(lead: float, margin: float) -> tuple[float, float]:
    clearance = lead - margin
    if clearance > _FAR_TAIL:
        return 0.0, 0.0
    shift = 1 / _tail_over_density(-clearance)
    return shift, clamp(shift * (shift + clearance), 0.0, 1.0)


def after_loss(lead: float, margin: float) -> tuple[float, float]:
    shift, removed = after_win(-lead, margin)
    return -shift, removed


def after_draw(lead: float, margin: float) -> tuple[float, float]:
    if margin < _THIN_MARGIN:
        return -lead, 1.0  # the limit: the sides performed exactly alike
    near, far = abs(lead) - margin, abs(lead) + margin
    far_density = exp(-2 * abs(lead) * margin)  # this and the mass are relative to the density at `near`
    mass = _tail_over_density(near) - far_density * _tail_over_density(far)
    pull = (1 - far_density) / mass
    removed = pull * pull + (far * far_density - near) / mass
    return (-pull if lead > 0 else pull), clamp(removed, 0.0, 1.0)


def _tail_over_density(x: float) -> float:
    """Mills' ratio. Far out both parts underflow, so its asymptotic series takes over."""
    if x < _FAR_TAIL:
        return erfc(x / _ROOT_2) / 2 * _ROOT_2_PI * exp(x * x / 2)
    y = 1 / (x * x)
    return (1 - y * (1 - 3 * y * (1 - 5 * y * (1 - 7 * y)))) / x


def _log_cdf(x: float) -> float:
    if x > -_FAR_TAIL:
        return log(erfc(-x / _ROOT_2) / 2)
    return log(_tail_over_density(-x) / _ROOT_2_PI) - x * x / 2
