"""Corrections to history, each with a preview and nearly all with an undo.

`kinds` has a class for each, and `deciding` takes one from its proposal to its undo. Import ratings
starts at `carried_ratings`, and `ratings_files` opens its file.
"""
