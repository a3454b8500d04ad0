"""One trainer for every dataset and method, and the processes that it runs in."""
