"""What a self-managed cluster adds to the plan: machines, boot scripts and add-ons."""
