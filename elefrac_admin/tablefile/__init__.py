"""Reads CSV and xlsx files as people really save them, and writes CSV that is safe in a spreadsheet."""
