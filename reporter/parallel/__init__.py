"""Independent tasks on threads or a cluster, the machine that runs them, and their progress."""
