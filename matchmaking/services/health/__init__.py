"""The figures on the overview and the Health pages."""
