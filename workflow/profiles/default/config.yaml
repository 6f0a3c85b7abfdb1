__use_yte__: true
__definitions__:
  - from mrf.reproduce.memory import local_resources

cores: all
resources: ?local_resources()
# Jobs that were cut short are started again, so any command resumes an interrupted run.
rerun-incomplete: true
scheduler: greedy
show-failed-logs: true
