"""What the pages of a match, a decision, a case and a correction show. Nothing here writes."""
