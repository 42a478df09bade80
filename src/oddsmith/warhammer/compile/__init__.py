"""From a scenario to plain numbers, which are all that the engine and the witness see."""
