"""The workflow's plan and its jobs: a folder for each study, and one for what they share."""
