"""The committed reference run: publishing a study to it, and comparing a run with it."""
