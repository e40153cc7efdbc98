"""Kill skill: a second figure, which moves with each kill.

Kills come in through `reports`, are kept with their game by `feeds`, and are rated by `replaying`. The
formulas are in `ratings.core.kill_skill`.
"""
