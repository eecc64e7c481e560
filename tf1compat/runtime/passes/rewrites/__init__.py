"""Passes that replace instructions by cheaper ones, or by ones that give TF's results in both tiers."""
