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
    "against": "The other side as one opponent: its mean rating, and its RD.",
    "score": "1 for a win and 0 for a loss. A draw lies between.",
    "provisional": "A rating is provisional until it rests on enough rated matches to be trusted.",
    "chance": "The chance that side 1 would win, by the ratings before the match.",
    "reading": "From −1 (weak) to 1 (strong). More is cut off.",
    "trust": "How much of the reading counts. More matches earn more trust.",
    "log_loss": "How surprised the ratings were by the results. Lower is better, and a coin has 0.693.",
    "brier": "The mean squared error of the win chances. Lower is better, and a coin has 0.25.",
    "accuracy": "How often the favourite won. Good balancing keeps it near 50%.",
}
