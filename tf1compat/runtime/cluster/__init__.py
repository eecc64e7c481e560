"""Sessions that share variables: each process keeps a replica, and all apply one journal of updates."""
