"""The study `leaderboard`: restoration tasks other than the paper's denoising."""
