"""A backup is one SQLite file with the product's own schema, whichever database the site runs on.

So it can move a site between databases, and an old backup is upgraded by the ordinary migrations.
"""
