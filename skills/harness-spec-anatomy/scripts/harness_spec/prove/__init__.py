"""Running a recipe's baseline, ASSERT and SMOKE for real, with no agent."""
