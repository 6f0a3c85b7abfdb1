"""From a config to the jobs that it asks for. Nothing here runs inside a job."""
