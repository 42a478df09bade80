"""What a player can say: profiles, effects, conditions, keywords, rulesets and scenarios."""
