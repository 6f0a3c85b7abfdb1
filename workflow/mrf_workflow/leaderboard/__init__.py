"""The study `leaderboard`: any data set under any task, restored by any method."""
