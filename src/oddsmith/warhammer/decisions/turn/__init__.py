"""The turn planner: who attacks what, in which order, and how good that plan is."""
