"""Sign-up queues and the tiers that they are drafted by."""
