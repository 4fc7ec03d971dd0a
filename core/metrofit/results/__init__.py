"""What the runs found: each model's draws and estimates, and the checks on the best one."""
