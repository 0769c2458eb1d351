"""What users ask of many games: win rates, comparisons, grades, rollouts and datasets."""
