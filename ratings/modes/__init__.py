"""The modes that a community adds, and the Settings page, which also has the site's own words.

Start at `editing`. `uses` says whether a mode can go. `erased_labels` keeps the name of an erased mode,
map or the like from coming back.
"""
