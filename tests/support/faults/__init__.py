"""Real processes and servers, which a test can hold at any database write, kill and start again."""
