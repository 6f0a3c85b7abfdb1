"""The peers of the leaderboard, beside those of `baselines.denoisers`.

Each takes an (H, W) or (H, W, 3) image in float grey levels 0-255, and the facts that it needs by
keyword, as a user's own method does. A `strength` scales its one free setting, and is chosen on a
tuning set.
"""
