"""The words that pages explain where they appear."""

TERMS = {
    "rd": "Rating deviation: how unsure the rating is. It shrinks with play and grows with time away.",
    "expected": "The score that the ratings predicted, from 0 (a certain loss) to 1 (a certain win).",
    "glicko": "The model's points for the result: more for a surprise, and more while the RD is high.",
    "impact": "Exiles, assists, survival and damage against the match's average, which is 1.",
    "owed": "The impact expected of this rating in this lobby.",
    "bonus": "The points for playing above or below the impact owed.",
    "weight": "The smaller side over the larger, counting those who stayed. It scales the whole change.",
    "growth": "The points that a newcomer, who starts below average, regains by playing.",
    "gap": "The difference between the two sides' mean ratings.",
}
