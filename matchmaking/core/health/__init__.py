"""The figures that say whether the rating and the balancer work."""
